package dev.tarn.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.micrometer.TarnMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** What the demo shows of its heap. */
final class Monitor {
  private final NativeHeap heap;
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

  Monitor(NativeHeap heap) {
    this.heap = heap;
    new TarnMetrics(heap).bindTo(registry);
  }

  String metrics() {
    return registry.scrape();
  }

  String map() {
    return heap.map().toHtml();
  }

  /** The heap map, with a chart, a button and the script that keeps them live. */
  String livePage() throws IOException {
    try (InputStream live =
        Objects.requireNonNull(Monitor.class.getResourceAsStream("live.html"))) {
      return map().replace("<main>", new String(live.readAllBytes(), UTF_8) + "<main>");
    }
  }

  String stats() throws IOException {
    HeapStats stats = heap.stats();
    return JSON.std
            .composeString()
            .startObject()
            .put("name", heap.name())
            .put("liveBlocks", stats.liveBlocks())
            .put("liveBytes", stats.liveBytes())
            .put("cachedBytes", stats.cachedBytes())
            .put("metadataBytes", stats.metadataBytes())
            .put("committedBytes", stats.committedBytes())
            .put("limitBytes", stats.limitBytes())
            .put("returnedBytes", stats.returnedBytes())
            .put("allocations", stats.allocations())
            .put("frees", stats.frees())
            .put("failures", stats.failures())
            .put("leaks", stats.leaks())
            .end()
            .finish()
        + "\n";
  }
}
