package dev.tarn.netty;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.tarn.NativeHeap;
import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import dev.tarn.testing.Proc;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.DefaultEventExecutorGroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RSS under default settings, each in a JVM of its own. The numbers are docs/scenarios.md's. */
@Execution(ExecutionMode.CONCURRENT)
class MemoryScenariosTest {
  /** A heap in simulated time, and what it adds to the RSS of the idle JVM. */
  private static final class Subject {
    final ManualClock clock = new ManualClock();
    final NativeHeap heap = clock.builder().build();
    final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
    final long idleRss;

    Subject() {
      written(1).release();
      assertThat(Proc.rss()).isPositive(); // loads the test's classes
      idleRss = Proc.rss();
    }

    long rss() {
      return Proc.rss() - idleRss;
    }

    void assertRssInTenSecondsIsBelow(long bytes) {
      clock.advanceSeconds(10);
      assertThat(rss()).isLessThan(bytes);
    }

    ByteBuf written(int size) {
      return allocator.directBuffer(size).writeZero(size);
    }

    List<ByteBuf> fill(long bytes, IntSupplier sizes) {
      var buffers = new ArrayList<ByteBuf>();
      for (long left = bytes; left > 0; left -= buffers.getLast().capacity()) {
        buffers.add(written(sizes.getAsInt()));
      }
      return buffers;
    }
  }

  /** Releases all but a random 2%, and returns the bytes kept. */
  private static long releaseMost(List<ByteBuf> buffers, Random random) {
    Collections.shuffle(buffers, random);
    int kept = buffers.size() / 50;
    buffers.subList(kept, buffers.size()).forEach(ByteBuf::release);
    return buffers.subList(0, kept).stream().mapToLong(ByteBuf::capacity).sum();
  }

  @ParameterizedTest(name = "trim() {0}") // 1
  @ValueSource(booleans = {false, true})
  void aBurstGoesBackWhileItsLoopsSleep(boolean trim) throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          var loops = new DefaultEventExecutorGroup(4);
          var random = new Random(1);
          var fills =
              Stream.generate(
                      () ->
                          loops.submit(
                              () -> subject.fill(256 * MIB, () -> random.nextInt(1024, 65_536))))
                  .limit(4)
                  .toList();
          for (var each : fills) {
            each.sync();
          }
          assertThat(subject.rss()).isBetween(1024 * MIB, 1107 * MIB);
          for (var each : fills) {
            List<ByteBuf> buffers = each.get();
            int third = buffers.size() / 3;
            buffers.subList(0, third).forEach(ByteBuf::release);
            loops
                .submit(() -> buffers.subList(third, buffers.size()).forEach(ByteBuf::release))
                .sync();
          }
          if (trim) {
            assertThat(subject.heap.trim()).isGreaterThan(900 * MIB);
            assertThat(subject.rss()).isLessThan(48 * MIB);
          }
          subject.assertRssInTenSecondsIsBelow(48 * MIB);
        });
  }

  @Test // 3
  void freePagesBetweenSurvivorsGoBack() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          var random = new Random(3);
          long live =
              releaseMost(
                  subject.fill(
                      1024 * MIB, () -> (int) (1024 * Math.pow(1024, random.nextDouble()))),
                  random);
          subject.assertRssInTenSecondsIsBelow(2 * live + 32 * MIB);
        });
  }

  @Test
  void aShiftingLoadDoesNotStackItsPeaks() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          var random = new Random(4);
          long live = 0;
          for (int least = 1024; least <= 256 * 1024; least *= 4) {
            int band = least;
            List<ByteBuf> buffers = subject.fill(400 * MIB, () -> random.nextInt(band, 4 * band));
            assertThat(subject.rss()).isLessThan(700 * MIB);
            live += releaseMost(buffers, random);
          }
          subject.assertRssInTenSecondsIsBelow(2 * live + 32 * MIB);
        });
  }

  @Test
  void aPulsingLoadKeepsItsPages() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          var random = new Random(5);
          long faults = 0;
          for (int pulse = 0; pulse < 10; pulse++) {
            long before = Proc.pageFaults();
            subject.fill(256 * MIB, () -> random.nextInt(1024, 65_536)).forEach(ByteBuf::release);
            faults += pulse >= 2 ? Proc.pageFaults() - before : 0;
            subject.clock.advanceSeconds(1);
          }
          // Eight pulses that each faulted their pages in would come to 8 x 65,536.
          assertThat(faults).isLessThan(65_536 / 2);
        });
  }

  @Test
  void theCommittedGaugeFollowsRssThroughBurstAndIdle() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          NativeHeap heap = subject.heap;
          long others = Proc.rssWithoutHugePages();
          Runnable compare =
              () -> {
                long rss = Proc.rssWithoutHugePages() - others;
                assertThat(heap.stats().committedBytes())
                    .isCloseTo(rss, within(Math.max(8 * MIB, rss / 10)));
              };
          var random = new Random(6);
          var buffers = new ArrayList<ByteBuf>();
          for (int step = 0; step < 8; step++) {
            buffers.addAll(
                subject.fill(64 * MIB, () -> (int) Math.pow(2, random.nextDouble(4, 21))));
            compare.run();
          }
          releaseMost(buffers, random);
          compare.run();
          subject.clock.advanceSeconds(10);
          assertThat(heap.stats().committedBytes()).isLessThan(40 * MIB);
          compare.run();
        });
  }

  @Test // 4
  void churnOfLargeBuffersHoldsSteady() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          int period = Forked.FULL_SCALE ? 600 : 30; // samples in a fifth of the run
          double[] rss = new double[5];
          double[] committed = new double[5];
          var samples = new AtomicInteger();
          var sample =
              new CyclicBarrier(
                  8,
                  () -> {
                    int fifth = samples.getAndIncrement() / period;
                    rss[fifth] += (double) subject.rss() / period;
                    committed[fifth] += (double) subject.heap.stats().committedBytes() / period;
                    subject.clock.advance(Duration.ofMillis(300_000 / (5 * period)));
                  });
          inParallel(
              8,
              thread -> {
                var random = new Random(thread);
                var held = new ArrayList<ByteBuf>();
                long live = 0;
                for (int step = 1; step <= 5 * period * 20; step++) {
                  held.add(subject.written(random.nextInt(64 * 1024, 5 << 20)));
                  for (live += held.getLast().capacity(); live > 32 * MIB; ) {
                    ByteBuf victim = held.remove(random.nextInt(held.size()));
                    live -= victim.capacity();
                    victim.release();
                  }
                  if (step % 20 == 0) {
                    sample.await();
                  }
                }
              });
          System.out.println("RSS " + Arrays.toString(rss) + ", committed " + committed[4]);
          assertThat(rss[4] / rss[1]).isBetween(0.95, 1.05);
          assertThat(committed[4] / rss[4]).isBetween(0.9, 1.1);
        });
  }

  @Test // 16
  void largeBuffersAreReusedWarmAndStillGoBack() throws Exception {
    Forked.run(
        () -> {
          var subject = new Subject();
          for (int size : List.of(1 << 20, (4 << 20) + 1, 32 << 20)) {
            subject.written(size).release();
            long faults = Proc.pageFaults();
            for (int round = 0; round < 10_000; round++) {
              ByteBuf buffer = subject.allocator.directBuffer(size);
              for (int offset = round % 16 * 4096; offset < size; offset += 16 * 4096) {
                buffer.setByte(offset, 1);
              }
              buffer.release();
            }
            // A purge is the only system call that reuse could make, and it would show as faults.
            assertThat(Proc.pageFaults() - faults).isLessThan(1000);
          }
          subject.assertRssInTenSecondsIsBelow(30 * MIB);
          assertThat(subject.heap.stats().cachedBytes()).isZero();
        });
  }
}
