package dev.tarn.setup;

import io.netty.buffer.ByteBufAllocator;
import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Picks Netty's allocator, on any JDK from 17 and on any system.
 *
 * {@snippet :
 * serverBuilder.withChildOption(ChannelOption.ALLOCATOR, Tarn.allocator());
 * }
 */
public final class Tarn {
  private static @Nullable ByteBufAllocator picked;

  private Tarn() {}

  /**
   * {@return an allocator on the shared heap, or Netty's default where Tarn is off} The first call
   * decides, and logs why if Tarn is off.
   *
   * @throws IllegalArgumentException if a {@code tarn.} system property has a bad value
   */
  public static synchronized ByteBufAllocator allocator() {
    if (picked == null) {
      picked = pick();
    }
    return picked;
  }

  /**
   * {@return whether Tarn's agent serves the direct buffers of one of Netty's own allocators}
   *
   * @param allocator any allocator
   */
  public static boolean isTakenOver(ByteBufAllocator allocator) {
    return allocator instanceof Supplier<?> patched && patched.get() != null;
  }

  private static ByteBufAllocator pick() {
    String why = Platform.whyOff();
    if (why == null) {
      if (isTakenOver(ByteBufAllocator.DEFAULT)) {
        return ByteBufAllocator.DEFAULT; // so that the agent's guard sees every connection
      }
      why = Libraries.whyUnavailable();
    }
    if (why == null) {
      return Libraries.sharedAllocator();
    }
    // Not SLF4J, which drops the message in a program that has no provider.
    System.getLogger(Tarn.class.getName())
        .log(Level.WARNING, "Tarn is off, and Netty's allocator stays: " + why);
    return ByteBufAllocator.DEFAULT;
  }
}
