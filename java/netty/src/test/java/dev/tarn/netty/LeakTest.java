package dev.tarn.netty;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.LeakPresenceDetector;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.lang.foreign.Arena;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class LeakTest {
  private static void forgetsToRelease(ByteBufAllocator allocator) {
    allocator.directBuffer(64).touch("a hint");
  }

  private static void forgetsToClose(NativeHeap heap) {
    heap.allocate(64).setLong(0, 1);
  }

  /** One thread enqueues references, a collection's worth at a time, so the second follows all. */
  private static void awaitCollection() {
    for (int round = 0; round < 2; round++) {
      var queue = new ReferenceQueue<Object>();
      var marker = new PhantomReference<>(new Object(), queue);
      System.gc();
      await().until(() -> marker.equals(queue.poll()));
    }
  }

  @Test // scenario 10
  void oneLeakInTenThousandShowsWithoutAGc() {
    for (LeakTracking mode : LeakTracking.values()) {
      try (NativeHeap heap = NativeHeap.builder().leakTracking(mode).build()) {
        var allocator = new TarnByteBufAllocator(heap);
        for (int i = 0; i < 9999; i++) {
          allocator.directBuffer(64).release();
        }
        heap.assertNoLiveBlocks();
        forgetsToRelease(allocator);
        assertThat(heap.stats().liveBlocks()).isOne();
        assertThatThrownBy(heap::assertNoLiveBlocks)
            .isInstanceOf(AssertionError.class)
            .hasMessageContainingAll(
                "1 live block",
                mode == LeakTracking.FULL ? "LeakTest.forgetsToRelease" : "LeakTracking.FULL");
      }
    }
  }

  @Test
  void aFailedAllocationIsNoLeak() {
    try (NativeHeap heap =
        NativeHeap.builder().limit(MIB).leakTracking(LeakTracking.FULL).build()) {
      var allocator = new TarnByteBufAllocator(heap);
      assertThatThrownBy(() -> allocator.directBuffer(2 << 20))
          .isInstanceOf(OutOfMemoryError.class);
      forgetsToRelease(allocator);
      awaitCollection();
      assertThat(heap.stats().leaks()).isOne();
    }
  }

  private static ByteBuf opensABufferThatGrows(NativeHeap heap) {
    return new TarnByteBufAllocator(heap).directBuffer(8);
  }

  @Test
  void fullTracingGroupsEveryKindOfBlockBySite() {
    try (NativeHeap heap = NativeHeap.builder().leakTracking(LeakTracking.FULL).build();
        Arena arena = heap.confinedArena()) {
      IntStream.range(0, 3).forEach(_ -> forgetsToClose(heap));
      opensABufferThatGrows(heap).capacity(1 << 20);
      heap.raw().allocate(32);
      arena.allocate(8);
      assertThat(heap.describeLiveBlocks())
          .contains(
              "6 live block", "3 block(s) of 192 bytes", "1 block(s) of 32 bytes", "HeapArena")
          .containsOnlyOnce("forgetsToClose")
          .containsSubsequence("1048576 bytes in all", "opensABufferThatGrows", "forgetsToClose");
    }
  }

  @Test
  void theDefaultReportsALeakInOnePercentOfRequests() throws Exception {
    String log =
        Forked.run(
            () -> {
              var clock = new ManualClock();
              NativeHeap heap = clock.builder().name("busy").build();
              ByteBufAllocator allocator = new TarnByteBufAllocator(heap);
              // 1,000 requests a second, of which the leak is never the first allocation.
              for (int request = 1; heap.stats().leaks() == 0; request++) {
                assertThat(request).isLessThan(60_000);
                for (int i = 0; i < 4; i++) {
                  allocator.directBuffer(64).release();
                }
                if (request % 100 == 0) {
                  forgetsToRelease(allocator);
                  clock.advance(Duration.ofMillis(100));
                }
                if (request % 1000 == 0) {
                  System.gc();
                }
              }
            });
    assertThat(log).contains("LEAK in heap 'busy'", "ByteBuf", "LeakTest.forgetsToRelease");
  }

  @ParameterizedTest
  @ValueSource(strings = {"simple", "advanced", "paranoid"})
  void nettysLeakListenerHearsOfTarnsBuffers(String level) throws Exception {
    Forked.run(
        () -> {
          Set<String> heard = ConcurrentHashMap.newKeySet();
          ByteBufUtil.setLeakListener((_, records) -> heard.add(records));
          var clock = new ManualClock();
          var allocator = new TarnByteBufAllocator(clock.builder().build());
          for (int i = 0; i < 5000; i++) {
            forgetsToRelease(allocator);
          }
          awaitCollection();
          clock.advance(Duration.ofMillis(300)); // the sampler's next batch
          for (int i = 0; i < 5000; i++) {
            allocator.directBuffer(64).release(); // Netty reports as it allocates
          }
          assertThat(heard).anyMatch(records -> records.contains("forgetsToRelease"));
        },
        "-Dio.netty.leakDetection.level=" + level);
  }

  @ParameterizedTest
  @CsvSource({"simple, false", "simple, true", "disabled, false", "paranoid, true"})
  void aDetectorOfYourOwnSeesEveryBuffer(String level, boolean byFactory) throws Exception {
    Forked.run(
        () -> {
          if (Boolean.getBoolean("byFactory")) {
            ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(new PresenceFactory());
          } else {
            System.setProperty(
                "io.netty.customResourceLeakDetector", LeakPresenceDetector.class.getName());
          }
          TarnByteBufAllocator.DEFAULT.directBuffer(64).release();
          LeakPresenceDetector.check();
          forgetsToRelease(TarnByteBufAllocator.DEFAULT);
          assertThatThrownBy(LeakPresenceDetector::check).isInstanceOf(IllegalStateException.class);
        },
        "-DbyFactory=" + byFactory,
        "-Dio.netty.leakDetection.level=" + level);
  }

  private static final class PresenceFactory extends ResourceLeakDetectorFactory {
    @Override
    @SuppressWarnings("deprecation") // it is the abstract one
    public <T> ResourceLeakDetector<T> newResourceLeakDetector(
        Class<T> type, int interval, long maxActive) {
      return new LeakPresenceDetector<>(type);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "disabled, false, false",
    "simple, true, false",
    "advanced, true, true",
    "paranoid, true, true"
  })
  void nettysLevelsKeepTheirMeaning(String level, boolean byTarn, boolean byNetty)
      throws Exception {
    String log =
        Forked.run(
            () -> {
              var clock = new ManualClock();
              NativeHeap heap = clock.builder().build();
              var allocator = new TarnByteBufAllocator(heap);
              for (int i = 0; i < 5000; i++) {
                forgetsToRelease(allocator);
              }
              clock.advance(Duration.ofMillis(300)); // the sampler's next batch
              for (int i = 0; i < 1000; i++) {
                forgetsToClose(heap);
              }
              awaitCollection();
              for (int i = 0; i < 5000; i++) {
                allocator.directBuffer(64).release(); // Netty reports as it allocates
              }
              clock.advanceSeconds(3);
              assertThat(heap.stats().liveBlocks()).isEqualTo(6000); // a report frees nothing
            },
            "-Dio.netty.leakDetection.level=" + level);
    assertThat(log).contains("Each was a Buffer", "forgetsToClose");
    assertThat(log.contains("Each was a ByteBuf")).isEqualTo(byTarn);
    assertThat(log.contains("Hint: a hint")).isEqualTo(byNetty);
  }
}
