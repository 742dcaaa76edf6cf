package dev.tarn.setup;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** Calls into tarn-core and tarn-netty by name, since a JDK before 25 cannot load their classes. */
final class Libraries {
  private static final String HEAP = "dev.tarn.NativeHeap";
  private static final String ALLOCATOR = "dev.tarn.netty.TarnByteBufAllocator";

  private Libraries() {}

  /** Null if they work. Ask {@link Platform} first. */
  static @Nullable String whyUnavailable() {
    Method cause = find(HEAP, "unavailabilityCause");
    if (cause == null || find(ALLOCATOR, "heap") == null) {
      return "dev.tarn:tarn-netty is not among the application's libraries";
    }
    return call(cause) instanceof Throwable failure ? failure.toString() : null;
  }

  static ByteBufAllocator sharedAllocator() {
    try {
      // First by itself, since a bad setting would otherwise fail a class initializer for good.
      call(Class.forName(HEAP).getMethod("shared"));
      return (ByteBufAllocator) Class.forName(ALLOCATOR).getField("DEFAULT").get(null);
    } catch (ReflectiveOperationException e) {
      throw mismatch(e);
    }
  }

  private static @Nullable Method find(String type, String name, Class<?>... parameters) {
    try {
      return Class.forName(type, false, Libraries.class.getClassLoader())
          .getMethod(name, parameters);
    } catch (ClassNotFoundException e) {
      return null;
    } catch (NoSuchMethodException e) {
      throw mismatch(e);
    }
  }

  private static @Nullable Object call(Method method, Object... arguments) {
    try {
      return method.invoke(null, arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof RuntimeException unchecked) {
        throw unchecked;
      } else if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw mismatch(e);
    } catch (IllegalAccessException e) {
      throw mismatch(e);
    }
  }

  private static LinkageError mismatch(ReflectiveOperationException cause) {
    return new LinkageError("Tarn's libraries are not all of one version; import tarn-bom", cause);
  }

  /** A class of its own, so that picking an allocator needs no netty-transport. */
  static final class Guard {
    private static final @Nullable Method WATCH =
        Platform.whyUnsupported() == null
            ? find("dev.tarn.netty.OverloadGuard", "watch", Channel.class)
            : null;

    private Guard() {}

    /** It does nothing to a channel that is not on Tarn. */
    static void watch(Channel channel) {
      if (WATCH != null) {
        call(WATCH, channel);
      }
    }
  }
}
