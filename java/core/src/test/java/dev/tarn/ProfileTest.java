package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tarn.HeapProfile.Holder;
import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import dev.tarn.testing.WithSimulatedTime;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The sampler draws at random. Each tolerance here is five standard deviations or more. */
class ProfileTest extends WithSimulatedTime {
  private final List<AutoCloseable> kept = new ArrayList<>();

  @AfterEach
  void releaseAll() throws Exception {
    for (AutoCloseable each : kept) {
      each.close();
    }
  }

  private void keeps(int size) {
    kept.add(heap.allocateUninitialized(size));
  }

  private void keepsZeroed(int size) {
    kept.add(heap.allocate(size));
  }

  private Holder holder(String method) {
    return heap.profile().holders().stream()
        .filter(each -> each.name().contains("ProfileTest." + method + "("))
        .findFirst()
        .orElseThrow();
  }

  /** At the highest rate only C's picks are offered, and the site's period divides their odds. */
  @ParameterizedTest(name = "{0} a second for {1} s; 1 in {2} of {3} B kept, the others {4} B")
  @CsvSource({
    "100000, 60, 200, 1024, 1024",
    "100000, 60, 200, 256, 65536",
    "100000, 30, 200, 16384, 64",
    "4000000, 5, 16, 64, 64"
  })
  void aSiteThatKeepsAFewIsTheTopHolder(int rate, int seconds, int period, int size, int others) {
    for (long count = 1; count <= (long) rate * seconds; count++) {
      if (count % period == 0) {
        keeps(size);
      } else {
        heap.allocateUninitialized(others).close();
      }
      if (count % (rate / 1000) == 0) {
        clock.advance(Duration.ofMillis(1));
      }
    }
    Holder top = heap.profile().holders().getFirst();
    assertThat(top).isEqualTo(holder("keeps"));
    assertThat(top.bytes()).isCloseTo(heap.stats().liveBytes(), withinPercentage(25));
    assertThat(top.blocks()).isCloseTo(kept.size(), withinPercentage(25));
  }

  @Test
  void oldAndNewSmallAndLargeAllCountWhenSamplesAreThinned() {
    for (int i = 0; i < 600_000; i++) {
      if (i < 200_000) {
        keeps(64);
      } else {
        keepsZeroed(256);
      }
      if (i % 100 == 0) {
        clock.advance(Duration.ofMillis(20));
      }
    }
    kept.add(heap.allocateUninitialized(200 * MIB));
    assertThat(holder("keeps").bytes()).isCloseTo(200_000 * 64, withinPercentage(15));
    Holder later = holder("keepsZeroed");
    assertThat(later.bytes()).isCloseTo(400_000 * 256, withinPercentage(15));
    assertThat(later.bytesByAge().get(1)).isCloseTo(250_000 * 256, withinPercentage(15));
    List<Holder> holders = heap.profile().holders();
    assertThat(holders.getFirst().bytes()).isEqualTo(200 * MIB);
    assertThat(holders.stream().mapToInt(Holder::samples).sum()).isLessThanOrEqualTo(16_384);
  }

  @Test
  void arenasAndAdaptersAreHoldersToo() {
    long block = heap.raw().allocate(2 * MIB);
    try (Arena arena = heap.confinedArena();
        var _ = heap.raw().watch("Mine", block)) {
      arena.allocate(4 * MIB);
      assertThat(heap.profile().holders())
          .allMatch(each -> each.name().contains("arenasAndAdaptersAreHoldersToo"))
          .map(each -> each.kind() + each.bytes() / MIB)
          .containsExactly("Arena4", "Mine2");
    }
    heap.raw().free(block);
    assertThat(heap.profile().holders()).isEmpty();
  }

  @Test
  void growthLeavesOutWhatStoodStill() {
    keeps(8 << 20);
    keepsZeroed(1 << 20);
    HeapProfile before = heap.profile();
    keepsZeroed(2 << 20);
    HeapProfile growth = heap.profile().since(before);
    assertThat(growth.liveBytes()).isEqualTo(2 * MIB);
    assertThat(growth.toFolded().lines())
        .singleElement()
        .asString()
        .matches("test;.*growthLeavesOutWhatStoodStill[^;]*;[^;]*keepsZeroed[^;]* 2097152");
  }

  @Test
  void exhaustionLogsTheTopHoldersOnceAMinute() throws Exception {
    String log =
        Forked.run(
            () -> {
              var time = new ManualClock();
              NativeHeap full = time.builder().name("a\nb;\033[2J").limit("8m").build();
              try (Buffer _ = full.allocate(6 * MIB)) {
                for (int second = 0; second < 90; second++, time.advanceSeconds(1)) {
                  assertThatThrownBy(() -> full.allocate(6 * MIB))
                      .isInstanceOf(HeapExhaustedError.class);
                }
                assertThat(full.profile().toFolded()).startsWith("a?b,?[2J;").hasLineCount(1);
              }
            });
    assertThat(log.lines().filter(line -> line.contains("Top holders of heap 'a?b;?[2J'")))
        .hasSize(2);
    assertThat(log)
        .contains("6.0 MiB in 1 Buffer block(s), from 1 sample(s): dev.tarn.ProfileTest");
  }

  private static long usedJavaHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  /** Returns the Java bytes that tracking takes beyond the handles. */
  private static long costOfTracking(LeakTracking mode, int count) {
    Buffer[] buffers = new Buffer[count];
    var time = new ManualClock();
    NativeHeap tracked = time.builder().leakTracking(mode).build();
    long before = usedJavaHeap();
    for (int i = 0; i < count; i++) {
      buffers[i] = tracked.allocateUninitialized(16);
      if (i % 1000 == 0) {
        time.advance(Duration.ofMillis(10));
      }
    }
    long cost = usedJavaHeap() - before - 40L * count;
    assertThat(buffers[count - 1].size()).isEqualTo(16); // and so all were reachable
    System.out.println(mode + " tracking of " + count + " buffers takes " + cost + " bytes");
    return cost;
  }

  @Test
  void theProfilesOwnMemoryIsBoundedAndFullTrackingTakesTensOfBytes() throws Exception {
    Forked.run(
        () -> {
          assertThat(costOfTracking(LeakTracking.FULL, 100_000)).isLessThan(100_000 * 90);
          // The samples, and 16 bytes in each of the 200,000 handles that had one.
          assertThat(costOfTracking(LeakTracking.SAMPLED, 10_000_000))
              .isLessThan(2 * MIB + 200_000 * 16);
        },
        "-Xms700m",
        "-Xmx700m",
        "-XX:-AlwaysPreTouch",
        "-XX:MarkSweepDeadRatio=0");
  }
}
