package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.testing.Forked;
import dev.tarn.testing.Threads;
import dev.tarn.testing.WithHeap;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Misuse and hard circumstances. native/test/faults_test.c makes the OS fail. */
class FaultsTest extends WithHeap {
  @Test
  void garbageThroughStaleViewsDamagesNoMetadata() {
    var random = new SplittableRandom(1);
    var stale = new ArrayList<MemorySegment>();
    for (int i = 0; i < 2000; i++) {
      try (Buffer buffer = heap.allocate(random.nextInt(1 << random.nextInt(19)))) {
        stale.add(Bytes.ALL.asSlice(buffer.address(), buffer.size()));
      }
    }
    heap.trim(); // so that their units are free for anything
    try (Node ring = NodeTest.chain(heap, 50_000, 64, true);
        NodeCursor cursor = ring.cursor()) {
      stale.forEach(view -> view.fill((byte) 0xa5));
      heap.validate();
      for (int i = 0; i < 50_000; i++) {
        assertThat(cursor.advance(0)).isTrue();
      }
      assertThat(cursor.isOn(ring)).isTrue();
    }
    assertThat(heap.collect().freedNodes() + heap.stats().collector().freedNodes()).isPositive();
  }

  @Test
  void accessorsThatRaceWithCloseCrashNothing() throws Exception {
    var current = new AtomicReferenceArray<Buffer>(new Buffer[] {heap.allocate(MIB)});
    var done = new AtomicBoolean();
    var refused = new AtomicInteger();
    inParallel(
        2,
        thread -> {
          for (int i = 0; thread == 0 && (i < 500 || refused.get() == 0); i++) {
            current.get(0).close();
            heap.trim();
            current.set(0, heap.allocate(MIB));
          }
          done.compareAndSet(false, thread == 0);
          while (!done.get()) {
            try {
              current.get(0).fill(0, MIB, (byte) -1);
            } catch (IllegalStateException _) {
              refused.incrementAndGet();
            }
          }
        });
    current.get(0).close();
    assertThat(refused.get()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void theJvmExitsCleanlyUnderLoad(int seed) throws Exception {
    String output =
        Forked.run(
            () -> {
              NativeHeap shared = NativeHeap.shared();
              for (int i = 0; i < 6; i++) {
                var _ =
                    Threads.start(
                        () -> {
                          while (true) {
                            onAnotherThread(
                                () -> {
                                  NodeTest.chain(shared, 100, 1000, true).close();
                                  shared.allocate(MIB).close();
                                  shared.trim();
                                });
                          }
                        });
              }
              await().until(() -> shared.stats().allocations() > 10_000L * seed);
            });
    assertThat(output).isEmpty();
  }
}
