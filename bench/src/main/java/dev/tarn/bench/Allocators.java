package dev.tarn.bench;

import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.List;

/** The contenders among ByteBuf allocators, each with its default settings. */
final class Allocators {
  static final List<String> NAMES = List.of("tarn", "pooled", "adaptive");

  /** Every contender's JVM. With a heap of 512 MiB or less, adaptive would drop its fast path. */
  static final List<String> JVM_FLAGS =
      List.of(
          "--enable-native-access=ALL-UNNAMED",
          "-XX:+UseG1GC",
          "-Xms1g",
          "-Xmx1g",
          "-XX:+AlwaysPreTouch",
          "-XX:MaxDirectMemorySize=8g");

  private Allocators() {}

  static ByteBufAllocator named(String name) {
    return switch (name) {
      case "tarn" -> TarnByteBufAllocator.DEFAULT;
      case "pooled" -> PooledByteBufAllocator.DEFAULT;
      case "adaptive" -> new AdaptiveByteBufAllocator();
      default -> throw new IllegalArgumentException("No allocator is called " + name);
    };
  }
}
