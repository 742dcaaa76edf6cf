package dev.tarn.micrometer;

import static dev.tarn.testing.Threads.onAnotherThread;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.Buffer;
import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.testing.WithHeap;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.netty4.NettyAllocatorMetrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TarnMetricsTest extends WithHeap {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  private double value(String name) {
    return registry.get(name).meter().measure().iterator().next().getValue();
  }

  @Test
  void metersFollowTheHeapEvenIfNobodyKeepsTheBinder() throws Exception {
    new TarnMetrics(heap).bindTo(registry);
    System.gc();
    List<Buffer> buffers = Stream.generate(() -> heap.allocate(1024)).limit(1000).toList();
    onAnotherThread(() -> buffers.subList(100, 1000).forEach(Buffer::close));
    try (Node loop = heap.newNode(1, 0)) {
      loop.store(0, loop);
      assertThat(value("tarn.nodes.live")).isOne();
    }
    heap.collect();
    assertThatThrownBy(() -> heap.allocate(1L << 40)).isInstanceOf(HeapExhaustedError.class);
    assertThat(value("tarn.memory.cached")).isGreaterThan(800 * 1024);
    heap.trim();

    assertThat(value("tarn.memory.live"))
        .isEqualTo(102_400)
        .isEqualTo(value("netty.allocator.memory.pinned"));
    assertThat(value("tarn.memory.committed"))
        .isEqualTo(value("netty.allocator.memory.used") + value("tarn.memory.metadata"));
    assertThat(value("tarn.memory.limit")).isEqualTo((double) heap.stats().limitBytes());
    assertThat(value("tarn.memory.returned")).isGreaterThan(800 * 1024);
    assertThat(value("tarn.blocks.live")).isEqualTo(100);
    assertThat(value("tarn.allocations")).isEqualTo(1000);
    assertThat(value("tarn.frees.remote")).isEqualTo(900);
    assertThat(value("tarn.chunks.orphaned")).isPositive();
    assertThat(List.of(value("tarn.failures"), value("tarn.nodes.collected"))).containsOnly(1.0);
    assertThat(registry.get("tarn.collection").tag("heap", "test").functionTimers())
        .hasSize(3)
        .allMatch(timer -> timer.count() > 0 && timer.totalTime(SECONDS) > 0);
    buffers.subList(0, 100).forEach(Buffer::close);
  }

  @Test
  void nettysNamesAndTagsAreThoseOfMicrometersOwnBinder() {
    var stock = new SimpleMeterRegistry();
    new NettyAllocatorMetrics(new TarnByteBufAllocator(heap)).bindTo(stock);
    Meter.Id expected =
        stock.get("netty.allocator.memory.used").tag("memory.type", "direct").meter().getId();
    new TarnMetrics(heap).bindTo(registry);
    Meter.Id used = registry.get("netty.allocator.memory.used").meter().getId();
    assertThat(used).isEqualTo(expected);
    assertThat(used.getBaseUnit()).isEqualTo(expected.getBaseUnit());
    assertThat(registry.get("netty.allocator.memory.pinned").meter().getId().getTags())
        .isEqualTo(expected.getTags());
  }

  @Test
  void metersShowPressureAndWhatTheGuardDid() {
    heap.setLimit(100 << 20);
    new TarnMetrics(heap).bindTo(registry);
    int[] mebibytesByLevel = {10, 55, 75, 90};
    for (int level = 0; level < mebibytesByLevel.length; level++) {
      try (Buffer _ = heap.allocateUninitialized((long) mebibytesByLevel[level] << 20)) {
        assertThat(value("tarn.pressure")).isEqualTo(level);
      }
    }
    heap.overload().paused("slow", 1);
    heap.overload().paused("stalled", 2);
    heap.overload().closed("stalled", 2, "it does not read");
    assertThat(value("tarn.connections.paused")).isEqualTo(2);
    assertThat(value("tarn.connections.closed")).isOne();
  }

  @Test
  void twoHeapsWithOneNameNeverShareMeters() {
    new TarnMetrics(heap).bindTo(registry);
    int count = registry.getMeters().size();
    new TarnMetrics(heap).bindTo(registry);
    assertThat(registry.getMeters()).hasSize(count);
    for (long limit : new long[] {8 << 20, 16 << 20}) {
      try (NativeHeap twin = NativeHeap.builder().name("test").limit(limit).build();
          var metrics = new TarnMetrics(twin)) {
        metrics.bindTo(registry);
        assertThat(registry.getMeters()).hasSize(2 * count);
        assertThat(registry.get("tarn.memory.limit").tag("heap", "test#2").gauge().value())
            .isEqualTo((double) limit);
      }
      assertThat(registry.getMeters()).hasSize(count);
    }
  }

  @Test
  void nettysDefaultPoolsHaveAGauge() {
    new NettyPoolMetrics().bindTo(registry);
    for (var pool : List.of(ByteBufAllocator.DEFAULT, PooledByteBufAllocator.DEFAULT)) {
      double before = value("tarn.memory.outside");
      ByteBuf buffer = pool.directBuffer(100_000);
      assertThat(value("tarn.memory.outside")).isGreaterThan(before + 100_000);
      buffer.release();
    }
  }

  @Test
  void closingRemovesTheMeters() {
    try (var metrics = new TarnMetrics(heap)) {
      metrics.bindTo(registry);
      assertThat(registry.getMeters()).isNotEmpty();
    }
    assertThat(registry.getMeters()).isEmpty();
  }
}
