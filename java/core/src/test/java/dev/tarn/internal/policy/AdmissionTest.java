package dev.tarn.internal.policy;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.HeapExhaustedError;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.testing.ManualClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Loads played against the policy in simulated time. A reclaim shows as a takeover. */
class AdmissionTest {
  private final ManualClock clock = new ManualClock();

  /** Returns 0 if it is refused. */
  private static long request(NativeHeap heap, long size) {
    try {
      return heap.raw().allocate(size);
    } catch (HeapExhaustedError _) {
      return 0;
    }
  }

  private static List<Long> fill(NativeHeap heap, long size) {
    var blocks = new ArrayList<Long>();
    for (long block = request(heap, size); block != 0; block = request(heap, size)) {
      blocks.add(block);
    }
    return blocks;
  }

  /** Leaves one small block on each page, so that little is live and nothing can be purged. */
  private static List<Long> fragment(NativeHeap heap) {
    var kept = new ArrayList<Long>();
    for (long block : fill(heap, 1024)) {
      if (block % 4096 == 0) {
        kept.add(block);
      } else {
        heap.raw().free(block);
      }
    }
    return kept;
  }

  private static void work(NativeHeap heap, int operations) {
    for (int i = 0; i < operations; i++) {
      heap.raw().free(heap.raw().allocate(1024));
    }
  }

  private static void end(NativeHeap heap, List<Long> blocks) {
    blocks.forEach(heap.raw()::free);
    heap.assertNoLiveBlocks();
    heap.validate();
    heap.close();
  }

  @Test
  void aRequestThatCannotFitBesideWhatIsLiveReclaimsAndCollectsNothing() {
    NativeHeap heap = clock.builder().limit(64 * MIB).build();
    List<Long> live = List.of(heap.raw().allocate(40 * MIB));
    try (Node _ = heap.newNode(1, 8)) {
      heap.raw().free(heap.raw().allocate(MIB));
      work(heap, 1);
      HeapStats before = heap.stats();
      for (long size = 24 * MIB; size < 1L << 40; size *= 2) {
        assertThat(request(heap, size)).isZero();
      }
      assertThat(heap.stats())
          .extracting(HeapStats::takeovers, HeapStats::purges, HeapStats::committedBytes)
          .containsExactly(before.takeovers(), before.purges(), before.committedBytes());
    }
    end(heap, live);
  }

  @Test
  void aFruitlessReclaimIsNotRepeatedUntilSomethingIsFreed() {
    NativeHeap heap = clock.builder().limit(8 * MIB).build();
    List<Long> kept = fragment(heap);
    assertThat(request(heap, 2 * MIB)).isZero();
    long takeovers = heap.stats().takeovers();
    for (long size = MIB; size < 5 * MIB; size += 100_000) {
      clock.advance(Duration.ofMillis(10));
      assertThat(request(heap, size)).isZero();
    }
    assertThat(heap.stats().takeovers()).isEqualTo(takeovers);
    end(heap, kept);
  }

  @Test
  void freesThatUnpinPagesCountAtOnceHoweverSmall() {
    NativeHeap heap = clock.builder().limit(8 * MIB).build();
    List<Long> kept = fragment(heap);
    assertThat(request(heap, MIB)).isZero();
    List<Long> few = kept.subList(0, 300);
    few.forEach(heap.raw()::free);
    few.clear();
    kept.add(heap.raw().allocate(MIB));
    end(heap, kept);
  }

  @Test
  void aStormOfRefusalsStopsOtherWorkOnceAMillisecondAtMost() {
    NativeHeap heap = clock.builder().limit(8 * MIB).build();
    List<Long> kept = fragment(heap);
    kept.subList(0, 10).forEach(heap.raw()::free);
    long takeovers = heap.stats().takeovers();
    for (int micros = 0; micros < 100_000; micros += 10) {
      assertThat(request(heap, MIB)).isZero();
      work(heap, 10);
      clock.advance(Duration.ofNanos(10_000));
    }
    // Each takes the thread heap twice, before each of its two attempts.
    assertThat(heap.stats().takeovers() - takeovers).isBetween(50L, 2 * 101L);
    end(heap, kept.subList(10, kept.size()));
  }

  @Test
  void aCrowdAtAFullHeapSharesOneReclaim() throws Exception {
    NativeHeap heap = clock.builder().limit(8 * MIB).build();
    List<Long> kept = fragment(heap);
    long takeovers = heap.stats().takeovers();
    inParallel(32, thread -> assertThat(request(heap, MIB + thread)).isZero());
    assertThat(heap.stats().takeovers() - takeovers).isLessThanOrEqualTo(32 + 2);
    end(heap, kept);
  }

  @Test
  void threadsThatTogetherNeedHalfTheLimitAreNeverRefused() throws Exception {
    NativeHeap heap = clock.builder().limit(MIB).build();
    inParallel(
        8,
        thread -> {
          var random = new SplittableRandom(thread);
          for (int i = 0; i < 5000; i++) {
            heap.raw().free(heap.raw().allocate(random.nextInt(64 * 1024)));
          }
        });
    assertThat(heap.stats().takeovers()).isPositive();
    end(heap, List.of());
  }

  @Property(tries = 15, seed = "1")
  void whatIsRefusedDoesNotFitAfterATrimEither(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    long limit = random.nextLong(MIB, 8 * MIB);
    NativeHeap heap = clock.builder().limit(limit).build();
    var held = new ArrayList<Long>();
    for (int step = 0; step < 3000; step++) {
      long size = random.nextLong(1L << random.nextInt(4, 22));
      long block = request(heap, size);
      if (block != 0) {
        held.add(block);
        continue;
      }
      heap.trim();
      assertThat(heap.stats().committedBytes() + size + size / 8 + 32 * 1024).isGreaterThan(limit);
      for (int frees = random.nextInt(held.size() / 2 + 1); frees > 0; frees--) {
        heap.raw().free(held.remove(random.nextInt(held.size())));
      }
      clock.advance(Duration.ofNanos(random.nextInt(2_000_000)));
    }
    end(heap, held);
  }

  @Test
  void tinyBlocksAfterABurstCostWhatTheyWouldWithoutIt() {
    NativeHeap heap = clock.builder().limit(16 * MIB).build();
    fill(heap, MIB).forEach(heap.raw()::free);
    List<Long> tiny = fill(heap, 16);
    assertThat(16L * tiny.size()).isGreaterThan(14 * MIB); // descriptors take a tenth
    end(heap, tiny);
  }

  @Test
  void aShiftingLoadHoldsLittleMoreThanItsPeak() {
    NativeHeap heap = clock.builder().build();
    var random = new SplittableRandom(1);
    long peakLive = 0;
    long peakCommitted = 0;
    var kept = new ArrayList<Long>();
    for (int least = 1024; least <= 256 * 1024; least *= 4) {
      var band = new ArrayList<Long>();
      for (long bytes = 0; bytes < 400 * MIB; bytes += heap.raw().blockSize(band.getLast())) {
        band.add(heap.raw().allocate(random.nextInt(least, 4 * least)));
      }
      peakLive = Math.max(peakLive, heap.stats().liveBytes());
      peakCommitted = Math.max(peakCommitted, heap.stats().committedBytes());
      clock.advance(Duration.ofMillis(500));
      for (long block : band) {
        if (random.nextInt(50) == 0) {
          kept.add(block);
        } else {
          heap.raw().free(block);
        }
      }
    }
    assertThat(peakCommitted).isLessThan(peakLive * 112 / 100);
    end(heap, kept);
  }
}
