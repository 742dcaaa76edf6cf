package dev.tarn.agent;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.tarn.NativeHeap;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/**
 * The shared heap's limit, and the setting that gave it. Netty and the JVM do not see Tarn's
 * memory, so their direct memory settings bound it only if they are applied here.
 */
record Limit(long bytes, String source) {
  private static final String DEFAULT = "the maximum Java heap size";
  private static final String FLAG = "MaxDirectMemorySize";

  /** What the last copy of Netty left. Guarded by the class. */
  private static Limit last = new Limit(0, DEFAULT);

  /** Applies one copy's {@code maxDirectMemory} property, and describes the outcome. */
  static String apply(String property) {
    NativeHeap heap = NativeHeap.shared();
    long flag = jvmFlag();
    synchronized (Limit.class) {
      long now = heap.stats().limitBytes();
      Limit next = now == last.bytes ? last : new Limit(now, origin(now, flag));
      next = next.within(flag, "-XX:" + FLAG).within(nettyProperty(property), "-D" + property);
      if (next.bytes != now) {
        heap.setLimit(next.bytes);
      }
      last = next;
      return next.toString();
    }
  }

  private static String origin(long bytes, long flag) {
    if (last.bytes != 0) {
      return "the application";
    }
    if (!System.getProperty("tarn.limit", "").isBlank()) {
      return "tarn.limit";
    }
    if (bytes == flag) {
      return "-XX:" + FLAG;
    }
    return bytes == Runtime.getRuntime().maxMemory() ? DEFAULT : "the application";
  }

  /**
   * The smaller of two that were given. One that was given replaces the default, even if larger.
   */
  Limit within(long bound, String setting) {
    return bound > 0 && (bound < bytes || source.equals(DEFAULT))
        ? new Limit(bound, setting)
        : this;
  }

  /** As Netty does, it ignores what is not a plain number. */
  private static long nettyProperty(String property) {
    try {
      return Long.parseLong(System.getProperty(property, "0").trim());
    } catch (NumberFormatException e) {
      Console.warn("Netty ignores -D" + property + " unless it is a number of bytes, as does Tarn");
      return 0;
    }
  }

  /** 0 unless set. Without this module the flag is still the heap's default limit. */
  private static long jvmFlag() {
    if (ModuleLayer.boot().findModule("jdk.management").isEmpty()) {
      return 0;
    }
    var jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    return Long.parseLong(jvm.getVMOption(FLAG).getValue());
  }

  @Override
  public String toString() {
    String size = String.format(Locale.ROOT, "%.1f", bytes / (double) (1 << 20));
    return "limit " + size.replace(".0", "") + " MiB, from " + source;
  }
}
