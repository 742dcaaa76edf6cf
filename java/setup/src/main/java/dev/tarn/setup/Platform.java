package dev.tarn.setup;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Whether Tarn is to run in this JVM. It loads no native code, no Netty and no logger. */
public final class Platform {
  private static final int LEAST_JDK = 25;

  private Platform() {}

  /**
   * {@return why Tarn is off, or null if nothing known rules it out} The native library may still
   * fail to load.
   *
   * @throws IllegalArgumentException if the system property {@code tarn.enabled} has a bad value
   */
  public static @Nullable String whyOff() {
    return isOn("tarn.enabled") ? whyUnsupported() : "tarn.enabled is false";
  }

  /** {@return why this JDK or system cannot run Tarn, or null if it can} It reads no setting. */
  public static @Nullable String whyUnsupported() {
    return whyUnsupported(Runtime.version().feature(), System.getProperty("os.name"));
  }

  static @Nullable String whyUnsupported(int jdk, String system) {
    if (jdk < LEAST_JDK) {
      return "it needs JDK " + LEAST_JDK + " or later, and this is JDK " + jdk;
    }
    return system.equals("Linux") ? null : "it needs Linux, and this is " + system;
  }

  /**
   * {@return whether connections are to be guarded against overload, as they are by default}
   *
   * @throws IllegalArgumentException if the system property {@code tarn.guard} has a bad value
   */
  public static boolean guardIsOn() {
    return isOn("tarn.guard");
  }

  private static boolean isOn(String property) {
    String value = System.getProperty(property, "true");
    return switch (value.strip().toLowerCase(Locale.ROOT)) {
      case "true", "on", "yes", "1" -> true;
      case "false", "off", "no", "0" -> false;
      default ->
          throw new IllegalArgumentException(
              property + " is '" + value + "', but must be true or false");
    };
  }
}
