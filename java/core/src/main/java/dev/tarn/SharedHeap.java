package dev.tarn;

import dev.tarn.internal.events.Log;
import dev.tarn.internal.ffi.NativeLibrary;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/**
 * The process-wide heap. Under the agent it belongs to the system class loader's copy of Tarn, and
 * a copy in any other loader puts its own policy on the same native heap, so that both have one
 * limit and one set of figures. This class must have no initializer; see {@link Startup}.
 */
final class SharedHeap {
  private static volatile @Nullable NativeHeap heap;

  private SharedHeap() {}

  static boolean is(NativeHeap other) {
    return other.equals(heap);
  }

  static NativeHeap get() {
    NativeHeap made = heap;
    return made != null ? made : make(null);
  }

  /** Null settings are those of the system properties. */
  static synchronized NativeHeap make(NativeHeap.@Nullable Builder settings) {
    NativeHeap made = heap;
    boolean existed = made != null;
    if (made == null) {
      NativeHeap.Builder builder = settings != null ? settings : NativeHeap.sharedBuilder();
      Startup.require();
      long id = System.getProperty("tarn.agent") != null ? idInSystemLoader() : 0;
      existed = id != 0;
      made = builder.name("shared").build(id);
      heap = made;
    }
    if (existed && settings != null) {
      settings.applyTo(made);
    }
    return made;
  }

  /** Returns 0 if there is none to join. */
  private static long idInSystemLoader() {
    try {
      Class<?> first = ClassLoader.getSystemClassLoader().loadClass(SharedHeap.class.getName());
      if (first == SharedHeap.class) {
        return 0;
      }
      Method ask = first.getDeclaredMethod("idFor", String.class);
      ask.setAccessible(true);
      return (Long) ask.invoke(null, NativeLibrary.version());
    } catch (ReflectiveOperationException | RuntimeException e) {
      Log.get()
          .warn(
              "This class loader's copy of Tarn cannot join the agent's heap, and makes its own",
              e instanceof InvocationTargetException ? e.getCause() : e);
      return 0;
    }
  }

  /** Other copies of this class call it by name. */
  static long idFor(String nativeVersion) {
    long id = get().nativeId();
    if (!NativeLibrary.version().equals(nativeVersion)) {
      throw new IllegalStateException("The two are different versions of Tarn");
    }
    return id;
  }
}
