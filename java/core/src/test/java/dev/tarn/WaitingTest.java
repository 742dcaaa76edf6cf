package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tarn.testing.ManualClock;
import dev.tarn.testing.WithSimulatedTime;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WaitingTest extends WithSimulatedTime {
  private static final Duration MOMENT = Duration.ofMillis(2);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @BeforeEach
  void limit() {
    heap.setLimit(10 * MIB);
  }

  @Test
  void waitersAreServedInTurnEvenIfALaterOneWouldFit() {
    Buffer hog = heap.allocate(6 * MIB);
    var large = heap.allocateAsync(8 * MIB, ChronoUnit.FOREVER.getDuration());
    var small = heap.allocateAsync(3 * MIB, MINUTE);
    clock.advanceSeconds(30);
    assertThat(large.isDone() || small.isDone()).isFalse();
    hog.close();
    clock.advance(MOMENT);
    assertThat(small).isNotDone();
    large.resultNow().close();
    clock.advance(MOMENT);
    small.resultNow().close();
    assertThat(heap.stats().failures()).isZero();
    clock.advanceSeconds(20);
    assertThat(clock.isIdle()).isTrue();
  }

  @Test
  void aTimeoutOrACancellationGivesUpThePlace() {
    try (Buffer _ = heap.allocate(6 * MIB)) {
      var late = heap.allocateAsync(8 * MIB, Duration.ofSeconds(1));
      var cancelled = heap.allocateAsync(8 * MIB, MINUTE);
      var small = heap.allocateAsync(MIB, MINUTE);
      cancelled.cancel(false);
      clock.advance(Duration.ofMillis(990));
      assertThat(late).isNotDone();
      clock.advance(Duration.ofMillis(20));
      assertThat(late.exceptionNow()).isInstanceOf(HeapExhaustedError.class);
      small.resultNow().close();
      assertThat(heap.stats().failures()).isOne();
    }
  }

  @Test
  void whatCanNeverFitIsRefusedAtOnce() {
    assertThat(heap.allocateAsync(11 * MIB, MINUTE).exceptionNow())
        .isInstanceOf(HeapExhaustedError.class);
    assertThatIllegalArgumentException().isThrownBy(() -> heap.allocate(-1, MINUTE));
    assertThatIllegalArgumentException().isThrownBy(() -> heap.tryAllocate(-1));
  }

  @Test
  void closingTheHeapEndsEveryWait() {
    var time = new ManualClock();
    NativeHeap closing = time.builder().limit("4m").build();
    try (Buffer _ = closing.allocate(3 * MIB)) {
      var waiting = closing.allocateAsync(3 * MIB, MINUTE);
      closing.close();
      time.advance(MOMENT);
      assertThat(waiting.exceptionNow()).hasMessageContaining("is closed");
    }
  }

  @Test
  void anInterruptEndsTheWaitAndLosesNothing() throws Exception {
    try (Buffer _ = heap.allocate(6 * MIB)) {
      var wait = new FutureTask<>(() -> heap.allocate(6 * MIB, MINUTE));
      Thread thread = Thread.ofVirtual().start(wait);
      thread.interrupt();
      thread.join();
      assertThat(wait.exceptionNow()).isInstanceOf(InterruptedException.class);
    }
    clock.advance(MOMENT);
  }

  @Test
  @SuppressWarnings("ThreadPriorityCheck") // it mixes the threads
  void virtualThreadsShareATightHeapWhileSomeCancel() throws Exception {
    try (NativeHeap real = NativeHeap.builder().limit("16m").build();
        var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var jobs = new ArrayList<Future<Long>>();
      for (int job = 0; job < 1000; job++) {
        long seed = job;
        jobs.add(
            threads.submit(
                () -> {
                  var impatient = real.allocateAsync(MIB, MINUTE);
                  Thread.yield();
                  if (!impatient.cancel(false)) {
                    impatient.join().close();
                  }
                  try (Buffer buffer =
                      real.allocate(new Random(seed).nextInt(8, 1 << 20), MINUTE)) {
                    buffer.setLong(0, buffer.getLong(0) + seed);
                    Thread.yield();
                    return buffer.getLong(0);
                  }
                }));
      }
      for (int job = 0; job < jobs.size(); job++) {
        assertThat(jobs.get(job).get()).isEqualTo(job);
      }
      await().untilAsserted(real::assertNoLiveBlocks);
    }
  }
}
