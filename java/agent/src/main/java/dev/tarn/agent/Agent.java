package dev.tarn.agent;

import dev.tarn.NativeHeap;
import dev.tarn.setup.Platform;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;

/** The entry point. Every JVM pays for it, so it loads no native code and links no lambda. */
public final class Agent {
  private static boolean installed;

  private Agent() {}

  /**
   * Called by the JVM, once for each {@code -javaagent} option that names this jar.
   *
   * @param options settings such as {@code limit=64m,guard=false}
   */
  public static void premain(@Nullable String options, Instrumentation instrumentation) {
    try {
      if (!installed) {
        Options.readProperties();
      }
      Options.apply(options);
      String whyOff = Platform.whyOff();
      if (whyOff != null) {
        Console.say("off, and Netty keeps its own allocators: " + whyOff);
        return;
      }
      // Both throw for a bad setting.
      boolean unusedGuard = Platform.guardIsOn();
      Object unusedBuilder = NativeHeap.sharedBuilder();
      if (!installed) {
        installed = true;
        System.setProperty("tarn.agent", "true");
        instrumentation.addTransformer(new Transformer());
      }
    } catch (IllegalArgumentException badSetting) {
      // An exception would make the JVM abort, and bury the message under its own.
      Console.say("error: " + badSetting.getMessage());
      System.exit(1);
    } catch (RuntimeException | LinkageError e) {
      Console.warn("off. Is another version of tarn-core on the class path? " + e);
    }
  }
}
