package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Forked;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The numbers in comments are those of docs/scenarios.md. */
class LimitTest {
  private static NativeHeap limitedTo(long bytes) {
    return NativeHeap.builder().name("io").limit(bytes).build();
  }

  @Test // 2
  void whatOneSizeOrThreadLeftServesTheNext() throws Exception {
    try (NativeHeap heap = limitedTo(64 * MIB);
        var first = Executors.newSingleThreadExecutor();
        var second = Executors.newSingleThreadExecutor()) {
      for (int round = 0; round < 16; round++) {
        long size = Math.round(32 * Math.pow(17 * 1024 / 32.0, round / 15.0));
        (round % 2 == 0 ? first : second)
            .submit(
                () -> {
                  long[] blocks = new long[(int) (40 * MIB / size)];
                  Arrays.setAll(blocks, _ -> heap.raw().allocate(size));
                  assertThat(heap.stats().committedBytes()).isLessThanOrEqualTo(64 * MIB);
                  Arrays.stream(blocks).forEach(heap.raw()::free);
                })
            .get();
      }
      assertThat(heap.stats().failures()).isZero();
    }
  }

  @Test // 12
  void aCrowdAtTheLimitGetsNearlyAllOfIt() throws Exception {
    try (NativeHeap heap = limitedTo(64 * MIB)) {
      var allTried = new CyclicBarrier(100);
      var succeeded = new AtomicInteger();
      inParallel(
          100,
          _ -> {
            try (Buffer _ = heap.allocate(MIB)) {
              succeeded.incrementAndGet();
              allTried.await();
              assertThat(heap.stats().committedBytes()).isLessThanOrEqualTo(64 * MIB);
            } catch (HeapExhaustedError e) {
              allTried.await();
              assertThat(e)
                  .hasMessageFindingMatch(
                      "'io' .* 1048576 bytes: live \\d+, committed \\d+, limit 67108864");
            }
          });
      assertThat(succeeded.get()).isBetween(56, 63);
      assertThat(heap.stats().failures()).isEqualTo(100 - succeeded.get());
      heap.allocate(60 * MIB).close();
    }
  }

  @Test // 13
  void failuresAreCountedAndAnnouncedWhateverListenersDo() {
    try (NativeHeap heap = limitedTo(8 * MIB);
        Buffer _ = heap.allocate(6 * MIB)) {
      var heard = new ArrayList<HeapExhaustedError>();
      heap.addExhaustionListener(
          _ -> {
            throw new IllegalStateException("a broken listener");
          });
      heap.addExhaustionListener(heard::add);
      for (int i = 0; i < 10; i++) {
        long size = i % 2 == 0 ? 4 * MIB : 1L << 40;
        assertThatThrownBy(() -> heap.allocate(size)).isSameAs(heard.get(i));
      }
      assertThat(heap.stats().failures()).isEqualTo(10);
      heap.addExhaustionListener(_ -> heap.allocate(4 * MIB));
      assertThatThrownBy(() -> heap.allocate(4 * MIB)).isSameAs(heard.get(10));
      assertThat(heard).hasSize(11);
    }
  }

  @ParameterizedTest // 13
  @CsvSource({"64m, 64", "0, 256"})
  void theDefaultLimitIsTheJvmsMaximumDirectMemory(String flag, long mebibytes) throws Exception {
    Forked.run(
        () -> assertThat(NativeHeap.shared().stats().limitBytes()).isEqualTo(mebibytes * MIB),
        "-XX:MaxDirectMemorySize=" + flag);
  }

  @Test
  void theSmallestLimitServesEverySmallSize() {
    try (NativeHeap heap = limitedTo(MIB)) {
      for (long size = 0; size < 800_000; size += 1 + size / 20) {
        heap.allocate(size).close();
      }
      assertThat(heap.stats().failures()).isZero();
    }
  }

  @Test
  void aLoadWellUnderTheLimitNeverFailsWhileTrimsRun() throws Exception {
    try (NativeHeap heap = limitedTo(16 * MIB)) {
      var working = new AtomicInteger(4);
      inParallel(
          5,
          thread -> {
            if (thread == 4) {
              while (working.get() > 0) {
                heap.trim();
                assertThat(heap.stats().committedBytes()).isLessThanOrEqualTo(16 * MIB);
              }
              return;
            }
            try {
              var random = new SplittableRandom(thread);
              var held = new ArrayDeque<Buffer>();
              for (int i = 0; i < 20_000; i++) {
                held.add(heap.allocateUninitialized(random.nextInt(1 << random.nextInt(20))));
                if (held.size() > 4) {
                  held.remove().close();
                }
              }
              held.forEach(Buffer::close);
            } finally {
              working.decrementAndGet();
            }
          });
    }
  }

  @Test
  void aRefusedMappingIsAClearErrorAndTheHeapGoesOn() throws Exception {
    var command = new ArrayList<>(List.of("sh", "-c", "ulimit -v 6000000 && exec \"$@\"", "sh"));
    command.addAll(Forked.javaCommand("-Dtarn.limit=64g"));
    Forked.run(
        command,
        () -> {
          NativeHeap heap = NativeHeap.shared();
          try (Buffer held = heap.allocate(100)) {
            held.setLong(0, 7);
            assertThatThrownBy(() -> heap.allocate(16L << 30))
                .isInstanceOf(HeapExhaustedError.class)
                .hasMessageContaining("ulimit -v");
            heap.allocate(100 * MIB).close();
            assertThat(held.getLong(0)).isEqualTo(7);
          }
          heap.assertNoLiveBlocks();
        });
  }
}
