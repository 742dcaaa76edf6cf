package dev.tarn.cli;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tarn.NativeHeap;
import dev.tarn.cli.inspect.LocalProcess;
import dev.tarn.micrometer.NettyPoolMetrics;
import dev.tarn.micrometer.TarnMetrics;
import dev.tarn.spi.HeapPage;
import io.micrometer.core.instrument.binder.netty4.NettyAllocatorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import java.io.IOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the demo shows of its allocator: Tarn's heap, or the little that one of Netty's tells. */
final class Monitor {
  private final ByteBufAllocatorMetricProvider allocator;
  private final @Nullable NativeHeap heap;
  private final Burst burst;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  Monitor(ByteBufAllocator allocator, @Nullable NativeHeap heap, Burst burst) {
    this.allocator = (ByteBufAllocatorMetricProvider) allocator;
    this.heap = heap;
    this.burst = burst;
    (heap != null ? new TarnMetrics(heap) : new NettyAllocatorMetrics(this.allocator))
        .bindTo(registry);
    if (heap != null) {
      new NettyPoolMetrics().bindTo(registry);
    }
  }

  String metrics() {
    return registry.scrape();
  }

  String savedPage() throws IOException {
    return HeapPage.saved(JSON.std.asString(data()));
  }

  String livePage() throws IOException {
    Map<String, Object> data = data();
    data.put("burst", Map.of("bytes", burst.bytes(), "running", burst.isRunning()));
    return HeapPage.live(JSON.std.asString(data));
  }

  String stats() throws IOException {
    Map<String, Object> data = data();
    Map<String, Object> stats = new LinkedHashMap<>();
    stats.put("name", data.get("name"));
    stats.putAll(figures(data));
    return JSON.std.asString(stats) + "\n";
  }

  private Map<String, Object> data() throws IOException {
    Map<String, Object> data = heap != null ? JSON.std.mapFrom(heap.map().toJson()) : nettyData();
    figures(data).put("residentBytes", LocalProcess.current().residentBytes());
    return data;
  }

  private Map<String, Object> nettyData() {
    long live = burst.heldBytes();
    long used = allocator.metric().usedDirectMemory();
    return new LinkedHashMap<>(
        Map.of(
            "name", allocator.getClass().getSimpleName(),
            "takenAt", Instant.now().toString(),
            "figures", new LinkedHashMap<>(Map.of("liveBytes", live, "committedBytes", used))));
  }

  @SuppressWarnings("unchecked")
  private static Map<String, Object> figures(Map<String, Object> data) {
    return (Map<String, Object>) Objects.requireNonNull(data.get("figures"));
  }
}
