package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import dev.tarn.testing.Proc;
import dev.tarn.testing.Threads;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The numbers in comments are those of docs/scenarios.md. */
class NativeHeapTest {
  @Test
  void aClosedHeapRefusesUseAndKeepsItsFigures() {
    NativeHeap heap = NativeHeap.builder().name("<b>{}%s").build();
    heap.allocate(100).close();
    heap.close();
    List<Runnable> uses =
        List.of(
            () -> heap.allocate(100),
            () -> heap.allocate(MIB),
            () -> heap.raw().free(16),
            heap::confinedArena,
            heap::sharedArena,
            heap::trim,
            heap::close);
    for (Runnable use : uses) {
      assertThatIllegalStateException()
          .isThrownBy(use::run)
          .withMessage("Heap '<b>{}%s' is closed");
    }
    assertThat(heap.stats())
        .extracting(HeapStats::allocations, HeapStats::liveBlocks, HeapStats::committedBytes)
        .containsExactly(1L, 0L, 0L);
  }

  @Test // 5
  void tenThousandHeapsLeaveNothingBehind() throws Exception {
    String log =
        Forked.run(
            () -> {
              Runnable cycle =
                  () -> {
                    try (NativeHeap heap = NativeHeap.builder().build();
                        Buffer buffer = heap.allocate(16 * 1024)) {
                      buffer.setLong(0, 1);
                    }
                  };
              IntStream.range(0, 5000).forEach(_ -> cycle.run()); // the JIT's own memory settles
              long rss = Proc.rss();
              long addressSpace = Proc.addressSpace();
              long threads = Proc.threads();
              IntStream.range(0, 10_000).forEach(_ -> cycle.run());
              assertThat(Proc.rss() - rss).isLessThan(16 * MIB);
              assertThat(Proc.addressSpace() - addressSpace).isLessThan(256 * MIB);
              assertThat(Proc.threads() - threads).isLessThanOrEqualTo(3);

              NativeHeap heap = NativeHeap.builder().name("late").build();
              Buffer survivor = heap.allocate(100);
              survivor.setLong(0, 7);
              heap.close();
              cycle.run();
              assertThat(survivor.getLong(0)).isEqualTo(7);
              onAnotherThread(survivor::close);
              assertThat(heap.stats().committedBytes()).isZero();
            },
            "-XX:TieredStopAtLevel=1");
    assertThat(log).containsOnlyOnce("WARN").contains("'late' has 1 live block");
  }

  @Test // 14
  void figuresAreExactAtRestAndNeverNegativeUnderScraping() throws Exception {
    try (NativeHeap heap = NativeHeap.builder().build()) {
      var done = new AtomicBoolean();
      var scraper =
          Threads.start(
              () -> {
                do {
                  HeapStats stats = heap.stats();
                  assertThat(List.of(stats.liveBlocks(), stats.liveBytes(), stats.cachedBytes()))
                      .allMatch(figure -> figure >= 0);
                } while (!done.get());
                return null;
              });
      var queue = new ArrayBlockingQueue<Buffer>(64);
      inParallel(
          2,
          thread -> {
            for (int i = 0; i < 50_000; i++) {
              if (thread == 0) {
                queue.put(heap.allocate(1024));
              } else {
                queue.take().close();
              }
            }
          });
      List<Buffer> held = Stream.generate(() -> heap.allocate(1024)).limit(100).toList();
      done.set(true);
      Threads.join(scraper);
      assertThat(heap.stats())
          .extracting(
              HeapStats::allocations, HeapStats::frees, HeapStats::liveBlocks, HeapStats::liveBytes)
          .containsExactly(50_100L, 50_000L, 100L, 102_400L);
      held.forEach(Buffer::close);
    }
  }

  @Test
  void trimsWithoutPauseLoseNoByte() throws Exception {
    try (NativeHeap heap = NativeHeap.builder().build()) {
      var slots = new AtomicReferenceArray<Buffer>(500);
      var left = new AtomicLong(Forked.FULL_SCALE ? 10_000_000 : 300_000);
      inParallel(
          5,
          thread -> {
            var random = new SplittableRandom(thread);
            while (left.get() > 0) {
              if (thread == 0) {
                heap.trim();
                continue;
              }
              left.decrementAndGet();
              Buffer buffer =
                  heap.allocateUninitialized(1 + random.nextInt(1 << random.nextInt(20)));
              buffer.fill(0, buffer.size(), fillFor(buffer));
              verifyAndClose(slots.getAndSet(random.nextInt(slots.length()), buffer));
            }
          });
      IntStream.range(0, slots.length()).forEach(i -> verifyAndClose(slots.get(i)));
      heap.assertNoLiveBlocks();
      assertThat(heap.stats().takeovers()).isGreaterThan(10);
      assertThat(heap.stats().returnedBytes()).isGreaterThan(10 * MIB);
    }
  }

  private static byte fillFor(Buffer buffer) {
    return (byte) (1 + buffer.size() % 255); // never the zero of a purged page
  }

  private static void verifyAndClose(Buffer buffer) {
    if (buffer != null) {
      try (buffer;
          Arena arena = Arena.ofConfined()) {
        MemorySegment bytes = buffer.segment(arena);
        assertThat(buffer.getByte(0)).isEqualTo(fillFor(buffer));
        assertThat(bytes.asSlice(1).mismatch(bytes.asSlice(0, buffer.size() - 1))).isEqualTo(-1);
      }
    }
  }

  @Test
  void manyBusyThreadsKeepTheirStacks() throws Exception {
    int threads = Math.min(24, 12 * Runtime.getRuntime().availableProcessors());
    var takeovers = new ArrayList<Long>();
    try (NativeHeap own = new ManualClock().builder().build()) {
      var round = new CyclicBarrier(threads, () -> takeovers.add(own.stats().takeovers()));
      inParallel(
          threads,
          thread -> {
            var random = new SplittableRandom(thread);
            long[] live = LongStream.range(0, 128).map(_ -> own.raw().allocate(64)).toArray();
            for (int step = 1; step <= 1_000_000; step++) {
              int slot = random.nextInt(live.length);
              own.raw().free(live[slot]);
              live[slot] = own.raw().allocate((long) (2048 * Math.exp(random.nextGaussian())));
              if (step % 100_000 == 0) {
                round.await();
              }
            }
            LongStream.of(live).forEach(own.raw()::free);
          });
    }
    // Once the heap has grown, only ticks would take threads over.
    assertThat(takeovers.getLast()).isEqualTo(takeovers.get(4));
  }
}
