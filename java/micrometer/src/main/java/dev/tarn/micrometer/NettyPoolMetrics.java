package dev.tarn.micrometer;

import static io.micrometer.core.instrument.binder.BaseUnits.BYTES;

import dev.tarn.setup.Tarn;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.stream.Stream;

/**
 * The gauge {@code tarn.memory.outside}: direct memory that Netty's default pools hold, and that no
 * heap's limit covers. If it grows, some channel or library is not on Tarn. It needs netty-buffer.
 */
public final class NettyPoolMetrics implements MeterBinder {
  /** Makes the gauge, to be bound to any number of registries. */
  public NettyPoolMetrics() {}

  /**
   * {@return the direct bytes in {@code ByteBufAllocator.DEFAULT} and {@code
   * PooledByteBufAllocator.DEFAULT}} One that the agent took over holds none.
   */
  public static long heldBytes() {
    return Stream.of(ByteBufAllocator.DEFAULT, PooledByteBufAllocator.DEFAULT)
        .distinct()
        .mapToLong(
            pool ->
                !Tarn.isTakenOver(pool) && pool instanceof ByteBufAllocatorMetricProvider own
                    ? own.metric().usedDirectMemory()
                    : 0)
        .sum();
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    Gauge.builder("tarn.memory.outside", NettyPoolMetrics::heldBytes)
        .baseUnit(BYTES)
        .description("Direct memory that Netty's own default pools hold")
        .register(registry);
  }
}
