package dev.tarn.cli.inspect;

import java.io.IOException;
import java.io.Writer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;

/**
 * The one class that is loaded into the inspected JVM. It changes no class, keeps nothing and
 * starts no thread. It names Tarn's classes only as text, since any class loader may have them.
 *
 * <p>A JVM keeps the first version of it that it has loaded, so give it a new name if what it
 * writes ever changes.
 */
public final class TarnInspectProbe {
  static final String FAILURE = "!";

  private TarnInspectProbe() {}

  /** Writes a line of JSON for each open heap, or one that starts with {@link #FAILURE}. */
  public static void agentmain(String file, Instrumentation jvm) throws IOException {
    try (Writer out = Files.newBufferedWriter(Path.of(file))) {
      for (Class<?> type : jvm.getAllLoadedClasses()) {
        if (type.getName().equals("dev.tarn.NativeHeap")) {
          describeHeaps(type, out);
        }
      }
    }
  }

  private static void describeHeaps(Class<?> type, Writer out) throws IOException {
    try {
      for (Object heap : (Collection<?>) type.getMethod("all").invoke(null)) {
        Object map = type.getMethod("map").invoke(heap);
        out.write(map.getClass().getMethod("toJson").invoke(map) + "\n");
      }
    } catch (InvocationTargetException e) {
      out.write(FAILURE + "failed to describe a heap: " + e.getCause() + "\n");
    } catch (ReflectiveOperationException _) {
      out.write(FAILURE + "has a version of Tarn that cannot be inspected\n");
    }
  }
}
