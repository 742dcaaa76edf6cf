package dev.tarn;

import static dev.tarn.Pressure.CRITICAL;
import static dev.tarn.Pressure.HIGH;
import static dev.tarn.Pressure.MODERATE;
import static dev.tarn.Pressure.NORMAL;
import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import dev.tarn.testing.WithSimulatedTime;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PressureTest extends WithSimulatedTime {
  private static final Duration MOMENT = Duration.ofMillis(2);

  private final Deque<Buffer> held = new ArrayDeque<>();
  private final List<Pressure> heard = new ArrayList<>();

  @BeforeEach
  void oneMebibyteIsOnePercent() {
    heap.setLimit(100 * MIB);
  }

  @AfterEach
  void releaseAll() {
    hold(0);
  }

  private void hold(int percent) {
    while (held.size() < percent) {
      held.push(heap.allocateUninitialized(MIB));
    }
    while (held.size() > percent) {
      held.pop().close();
    }
  }

  private List<Pressure> heardAfterHolding(int percent) {
    heard.clear();
    hold(percent);
    clock.advance(MOMENT);
    return heard;
  }

  @Test
  void listenersHearEachChangeAtOnceAndNoFlutter() {
    heap.addPressureListener(heard::add);
    assertThat(heardAfterHolding(48)).isEmpty();
    assertThat(heardAfterHolding(50)).containsExactly(MODERATE);
    assertThat(heardAfterHolding(70)).containsExactly(HIGH);
    for (int round = 0; round < 10; round++) {
      assertThat(heardAfterHolding(round % 2 == 0 ? 63 : 84)).isEmpty();
    }
    assertThat(heardAfterHolding(85)).containsExactly(CRITICAL);
    assertThat(heardAfterHolding(78)).isEmpty();
    assertThat(heardAfterHolding(60)).containsExactly(MODERATE);
    assertThat(heardAfterHolding(0)).containsExactly(NORMAL);
    assertThat(heardAfterHolding(90))
        .as("on memory that is still committed")
        .containsExactly(CRITICAL);
    assertThat(heap.pressure()).isEqualTo(heap.stats().pressure()).isEqualTo(CRITICAL);
  }

  @Test
  void aFullButIdleHeapIsNotPolledAndItsNextFreeIsHeard() {
    heap.addPressureListener(heard::add);
    hold(90);
    clock.advanceSeconds(20);
    assertThat(clock.isIdle()).isTrue();
    assertThat(heardAfterHolding(10)).containsExactly(NORMAL);
  }

  @Test
  void aListenerThatFailsOrLeavesHarmsNoOther() {
    Consumer<Pressure> leaver = _ -> heard.add(null);
    heap.addPressureListener(
        _ -> {
          throw new IllegalStateException("on purpose");
        });
    heap.addPressureListener(leaver);
    heap.addPressureListener(heard::add);
    heap.removePressureListener(leaver);
    assertThat(heardAfterHolding(90)).containsExactly(CRITICAL);
  }

  @Test
  void listenersHearInRealTimeToo() {
    try (NativeHeap real = NativeHeap.builder().limit("10m").build()) {
      List<Pressure> levels = new CopyOnWriteArrayList<>();
      real.addPressureListener(levels::add);
      try (Buffer _ = real.allocate(9 * MIB)) {
        await().until(() -> levels.equals(List.of(CRITICAL)));
      }
      await().until(() -> levels.equals(List.of(CRITICAL, NORMAL)));
    }
  }

  @Test
  void theLimitMovesEitherWayButNeverBelowWhatIsLive() {
    hold(90);
    assertThat(heap.tryAllocate(20 * MIB)).isNull();
    assertThatIllegalStateException()
        .isThrownBy(() -> heap.setLimit(50 * MIB))
        .withMessageContaining("limit of 52428800");
    assertThat(heap.stats().limitBytes()).isEqualTo(100 * MIB);
    heap.setLimit(200 * MIB);
    heap.allocate(20 * MIB).close();
    hold(10);
    heap.setLimit(12 * MIB);
    assertThat(heap.stats().committedBytes()).isLessThanOrEqualTo(12 * MIB);
    assertThat(heap.stats().failures()).isZero();
    assertThatThrownBy(() -> hold(13)).isInstanceOf(HeapExhaustedError.class);
  }

  @Test
  void committedBytesStayUnderALimitThatMovesWhileThreadsAllocate() throws Exception {
    inParallel(
        4,
        thread -> {
          var random = new Random(thread);
          for (int round = 0; round < 3000; round++) {
            if (thread == 0) {
              try {
                heap.setLimit(random.nextInt(1, 12) * MIB);
              } catch (IllegalStateException tooMuchIsLive) {
                assertThat(tooMuchIsLive).hasMessageContaining("for what is live");
              }
            }
            try (Buffer _ = heap.tryAllocate(random.nextInt(1 << random.nextInt(22)))) {
              HeapStats stats = heap.stats();
              assertThat(stats.committedBytes()).isLessThanOrEqualTo(stats.limitBytes());
            }
          }
        });
  }

  @Test
  void whatAGuardDoesIsCountedRecordedAndLoggedAtALimitedRate(@TempDir Path folder)
      throws Exception {
    String file = folder.resolve("guard.jfr").toString();
    String log =
        Forked.run(
            () -> {
              var time = new ManualClock();
              NativeHeap guarded = time.builder().build();
              try (var recording = new Recording()) {
                recording.start();
                for (int second = 0; second < 15; second++, time.advanceSeconds(1)) {
                  guarded.overload().paused("one\nline", 100);
                  guarded.overload().closed("another", 200, "it stalled");
                }
                recording.dump(Path.of(file));
              }
              assertThat(guarded.stats().pauses())
                  .isEqualTo(guarded.stats().closings())
                  .isEqualTo(15);
            });
    assertThat(log.lines().filter(line -> line.contains("paused one?line"))).hasSize(2);
    assertThat(log).contains("it stalled. It has closed 10 since");
    assertThat(RecordingFile.readAllEvents(Path.of(file)))
        .filteredOn(event -> event.getEventType().getName().equals("dev.tarn.ConnectionClosed"))
        .hasSize(15)
        .allMatch(event -> event.getString("reason").equals("it stalled"));
  }

  @Test
  void aSettingEndsTheJvmAtExhaustion() {
    assertThatThrownBy(
            () ->
                Forked.run(
                    () -> {
                      assertThat(NativeHeap.shared().tryAllocate(8 * MIB)).isNull();
                      System.out.println("survived a try");
                      NativeHeap.shared().allocate(8 * MIB);
                    },
                    "-Dtarn.limit=4m",
                    "-Dtarn.exit-on-exhaustion"))
        .hasMessageContainingAll(
            "survived a try", "Terminating, as tarn.exitOnExhaustion", "was: 3");
  }
}
