package dev.tarn.micrometer;

import static io.micrometer.core.instrument.binder.BaseUnits.BYTES;

import dev.tarn.CollectionStats;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One heap's figures as meters, tagged {@code heap} with its name. A second heap of that name in a
 * registry is tagged {@code name#2}. A scrape takes no lock of the heap's. Closing this removes the
 * meters.
 */
public final class TarnMetrics implements MeterBinder, AutoCloseable {
  private final NativeHeap heap;
  private final Queue<Runnable> removals = new ConcurrentLinkedQueue<>();

  /**
   * Makes the meters, to be bound to any number of registries.
   *
   * @param heap whose figures they read
   */
  public TarnMetrics(NativeHeap heap) {
    this.heap = heap;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    String label = Labels.claim(registry, heap);
    if (registry.find("tarn.memory.live").tag("heap", label).gauge() != null) {
      return; // bound already, and Micrometer would warn of each meter
    }
    Meters meters = new Meters(registry, Tags.of("heap", label));
    meters.gauge("tarn.memory.live", BYTES, "Memory in live blocks", HeapStats::liveBytes);
    meters.gauge(
        "tarn.memory.cached", BYTES, "Free memory not yet returned", HeapStats::cachedBytes);
    meters.gauge(
        "tarn.memory.metadata", BYTES, "Memory that describes the rest", HeapStats::metadataBytes);
    meters.gauge(
        "tarn.memory.committed",
        BYTES,
        "All memory that the heap holds",
        HeapStats::committedBytes);
    meters.gauge(
        "tarn.memory.limit", BYTES, "What committed memory never passes", HeapStats::limitBytes);
    meters.counter(
        "tarn.memory.returned", BYTES, "Memory given back to the OS", HeapStats::returnedBytes);
    meters.gauge("tarn.blocks.live", null, "Blocks not yet freed", HeapStats::liveBlocks);
    meters.counter("tarn.allocations", null, "Blocks handed out", HeapStats::allocations);
    meters.counter(
        "tarn.frees.remote",
        null,
        "Blocks sent back to another thread's chunk",
        HeapStats::remoteFrees);
    meters.counter(
        "tarn.failures", null, "Requests refused for lack of memory", HeapStats::failures);
    meters.gauge(
        "tarn.pressure",
        null,
        "Nearness to the limit: 0 normal, 1 moderate, 2 high, 3 critical",
        stats ->
            switch (stats.pressure()) {
              case NORMAL -> 0;
              case MODERATE -> 1;
              case HIGH -> 2;
              case CRITICAL -> 3;
            });
    meters.counter(
        "tarn.connections.paused",
        null,
        "Times that the guard stopped reading from a connection",
        HeapStats::pauses);
    meters.counter(
        "tarn.connections.closed", null, "Connections that the guard closed", HeapStats::closings);
    meters.counter("tarn.leaks", null, "Watched handles dropped without release", HeapStats::leaks);
    meters.gauge(
        "tarn.chunks.orphaned", null, "Chunks that belong to no thread", HeapStats::orphans);
    meters.counter("tarn.chunks.adopted", null, "Orphans that a thread took", HeapStats::adoptions);
    meters.gauge("tarn.nodes.live", null, "Nodes not yet freed", HeapStats::liveNodes);
    meters.counter(
        "tarn.nodes.collected",
        null,
        "Nodes freed by the cycle collector",
        stats -> stats.collector().freedNodes());
    meters.counter(
        "tarn.components.spared",
        null,
        "Cycles that a thread saved from a collection",
        stats -> stats.collector().sparedComponents());
    meters.phase("capture", CollectionStats::captureTime);
    meters.phase("validation", CollectionStats::validationTime);
    meters.phase("commit", CollectionStats::commitTime);

    // Exactly as Micrometer's own binder for Netty names them, which has no base unit for them.
    Meters netty =
        new Meters(
            registry,
            Tags.of(
                "id",
                Integer.toString(heap.hashCode()),
                "allocator.type",
                "TarnByteBufAllocator",
                "memory.type",
                "direct"));
    netty.gauge(
        "netty.allocator.memory.used",
        null,
        "Bytes that the allocator holds",
        stats -> stats.liveBytes() + stats.cachedBytes());
    netty.gauge(
        "netty.allocator.memory.pinned",
        null,
        "Bytes that live buffers hold",
        HeapStats::liveBytes);
    removals.add(() -> Labels.release(registry, label));
  }

  @Override
  public void close() {
    for (Runnable removal = removals.poll(); removal != null; removal = removals.poll()) {
      removal.run();
    }
  }

  /** Meters hold the heap weakly, so they read it alone and not this binder, which few keep. */
  private final class Meters {
    private final MeterRegistry registry;
    private final Tags tags;

    Meters(MeterRegistry registry, Tags tags) {
      this.registry = registry;
      this.tags = tags;
    }

    void gauge(String name, @Nullable String unit, String help, ToLongFunction<HeapStats> figure) {
      keep(
          Gauge.builder(name, heap, each -> (double) figure.applyAsLong(each.stats()))
              .baseUnit(unit)
              .description(help)
              .tags(tags)
              .register(registry));
    }

    void counter(
        String name, @Nullable String unit, String help, ToLongFunction<HeapStats> figure) {
      keep(
          FunctionCounter.builder(name, heap, each -> (double) figure.applyAsLong(each.stats()))
              .baseUnit(unit)
              .description(help)
              .tags(tags)
              .register(registry));
    }

    void phase(String phase, Function<CollectionStats, Duration> time) {
      keep(
          FunctionTimer.builder(
                  "tarn.collection",
                  heap,
                  each -> each.stats().collector().collections(),
                  each -> (double) time.apply(each.stats().collector()).toNanos(),
                  TimeUnit.NANOSECONDS)
              .description("Time in each phase of cycle collection")
              .tags(tags.and("phase", phase))
              .register(registry));
    }

    private void keep(Meter meter) {
      removals.add(() -> registry.remove(meter));
    }
  }
}
