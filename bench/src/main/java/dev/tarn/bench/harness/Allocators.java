package dev.tarn.bench.harness;

import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.internal.PlatformDependent;
import java.util.List;

/** The contenders among ByteBuf allocators, each with its default settings. */
public final class Allocators {
  /** Ends the name of a contender in whose JVM Netty may use {@code sun.misc.Unsafe}. */
  public static final String UNSAFE = "+U";

  public static final List<String> NAMES = List.of("tarn", "pooled", "adaptive");
  public static final List<String> WITH_AND_WITHOUT_UNSAFE =
      List.of("tarn", "pooled", "adaptive", "pooled" + UNSAFE, "adaptive" + UNSAFE);

  private Allocators() {}

  public static ByteBufAllocator named(String name) {
    if (PlatformDependent.hasUnsafe() != name.endsWith(UNSAFE)) {
      throw new IllegalStateException("The JVM's setting for Unsafe does not suit " + name);
    }
    return switch (name.replace(UNSAFE, "")) {
      case "tarn" -> TarnByteBufAllocator.DEFAULT;
      case "pooled" -> PooledByteBufAllocator.DEFAULT;
      case "adaptive" -> new AdaptiveByteBufAllocator();
      default -> throw new IllegalArgumentException("No allocator is called " + name);
    };
  }
}
