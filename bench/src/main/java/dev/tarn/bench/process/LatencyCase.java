package dev.tarn.bench.process;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.EventLoops;
import dev.tarn.bench.harness.RandomSlots;
import dev.tarn.bench.harness.Sizes;
import dev.tarn.bench.report.Table;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/**
 * Times single operations on an event loop, in a JVM of its own. Each time includes the clock's.
 */
final class LatencyCase {
  private static final int LIVE = 8192;

  private LatencyCase() {}

  public static void main(String[] args) {
    ByteBufAllocator allocator = Allocators.named(args[1]);
    NativeHeap heap = NativeHeap.shared();
    switch (args[0]) {
      case "allocate" -> time(replacing(allocator));
      case "allocateWhileTrimming" -> {
        repeat(
            () -> {
              LockSupport.parkNanos(10_000_000);
              heap.trim();
            });
        time(replacing(allocator));
      }
      case "allocateWhileCollecting" -> {
        Runnable store = storing(heap);
        repeat(
            () -> {
              store.run();
              heap.collect();
            });
        time(replacing(allocator));
      }
      case "storeWhileCollecting" -> {
        repeat(heap::collect);
        time(storing(heap));
      }
      default -> safepoints(allocator);
    }
  }

  private static Runnable replacing(ByteBufAllocator allocator) {
    Sizes sizes = new Sizes("proxy");
    RandomSlots slots = new RandomSlots(LIVE);
    ByteBuf[] live = new ByteBuf[LIVE];
    return () -> {
      int slot = slots.next();
      if (live[slot] != null) {
        live[slot].release();
      }
      live[slot] = allocator.directBuffer(sizes.next()).writeByte(1);
    };
  }

  /** The stores keep a ring of 100,000 nodes a candidate, so every collection traces it all. */
  private static Runnable storing(NativeHeap heap) {
    Node[] ring = Stream.generate(() -> heap.newNode(2, 64)).limit(100_000).toArray(Node[]::new);
    for (int i = 0; i < ring.length; i++) {
      ring[i].store(0, ring[(i + 1) % ring.length]);
    }
    RandomSlots slots = new RandomSlots(ring.length);
    return () -> {
      Node node = ring[slots.next()];
      node.store(1, ring[slots.next()]);
      node.share().close();
    };
  }

  /** Every core allocates, and a thread dump brings the JVM to a safepoint each millisecond. */
  private static void safepoints(ByteBufAllocator allocator) {
    for (int core = 0; core < Runtime.getRuntime().availableProcessors(); core++) {
      repeat(replacing(allocator));
    }
    for (int i = 0; i < 2000; i++) {
      LockSupport.parkNanos(1_000_000);
      var _ = Thread.getAllStackTraces();
    }
  }

  private static void repeat(Runnable task) {
    new EventLoops(1, "load")
        .execute(
            () -> {
              while (true) {
                task.run();
              }
            });
  }

  private static void time(Runnable operation) {
    new EventLoops(1, "timed")
        .submit(
            () -> {
              record(operation); // warms up
              cells(record(operation)).forEach(System.out::println);
            })
        .syncUninterruptibly();
  }

  private static Histogram record(Runnable operation) {
    Histogram times = new Histogram(2);
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(3);
    for (long start = System.nanoTime(); start < end; start = System.nanoTime()) {
      operation.run();
      times.recordValue(System.nanoTime() - start);
    }
    return times;
  }

  static Stream<String> cells(Histogram times) {
    return Stream.of(50.0, 99.9, 99.99, 100.0)
        .map(each -> Table.whole((double) times.getValueAtPercentile(each)));
  }
}
