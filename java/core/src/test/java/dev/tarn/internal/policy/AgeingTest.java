package dev.tarn.internal.policy;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.Buffer;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.testing.Threads;
import dev.tarn.testing.WithSimulatedTime;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Background work in simulated time. */
class AgeingTest extends WithSimulatedTime {
  private void pulse() {
    Stream.generate(() -> heap.allocateUninitialized(20_000))
        .limit(500)
        .toList()
        .forEach(Buffer::close);
  }

  @Test
  void freePagesStayForThreeSecondsAndGoWithinSix() {
    pulse();
    long cached = heap.stats().cachedBytes();
    clock.advance(Duration.ofMillis(3001));
    assertThat(heap.stats().cachedBytes()).isEqualTo(cached);
    clock.advanceSeconds(3);
    assertThat(heap.stats().cachedBytes()).isZero();
  }

  @Test
  void anHourOfPulsesKeepsItsPages() {
    pulse();
    long cached = heap.stats().cachedBytes();
    for (int second = 0; second < 3600; second += 2) {
      clock.advanceSeconds(2);
      assertThat(heap.stats().cachedBytes()).isBetween(cached - MIB, cached + MIB);
      pulse();
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {16, 20_000, 900_000, 100 << 20})
  void anIdleHeapHasNoWorkAndAnyFreeWakesIt(long size) throws Exception {
    assertThat(clock.isIdle()).isTrue();
    Buffer held = heap.allocateUninitialized(size);
    clock.advanceSeconds(15);
    assertThat(clock.isIdle()).isTrue();
    onAnotherThread(held::close);
    clock.advanceSeconds(15);
    assertThat(heap.stats().committedBytes()).isZero();
    assertThat(clock.isIdle()).isTrue();
  }

  @Test
  void anIdleGraphHasNoWorkAndAnyStoreWakesIt() {
    try (Node root = heap.newNode(1, 0)) {
      try (Node child = heap.newNode(1, 8)) {
        child.store(0, child);
        root.store(0, child);
      }
      clock.advanceSeconds(15);
      assertThat(clock.isIdle()).isTrue();
      root.store(0, null);
      clock.advanceSeconds(5);
      assertThat(heap.stats().liveNodes()).isOne();
    }
  }

  @Test
  void aHeapThatOthersKeepBusyHoldsUpNoOther() throws Exception {
    var done = new AtomicBoolean();
    var busy =
        Threads.start(
            () -> {
              while (!done.get()) {
                pulse();
                heap.map();
                heap.trim();
              }
              return null;
            });
    try (NativeHeap other = clock.builder().build()) {
      for (int round = 0; round < 200; round++) {
        other.allocate(MIB).close();
        clock.advanceSeconds(10);
        assertThat(other.stats().committedBytes()).isZero();
      }
    } finally {
      done.set(true);
      Threads.join(busy);
    }
  }

  @Test
  void aChoreOutlastsTheJvmsErrorsButDoesNotRepeatItsOwn() {
    var rounds = new AtomicInteger();
    var chore =
        new Chore(
            clock.control(),
            Duration.ofSeconds(1),
            () -> {
              if (rounds.incrementAndGet() < 3) {
                throw new OutOfMemoryError("injected");
              }
              throw new NoClassDefFoundError("its class loader is closed");
            });
    chore.wake();
    clock.advanceSeconds(10);
    assertThat(rounds).hasValue(3);
    chore.wake();
    clock.advanceSeconds(10);
    assertThat(rounds).hasValue(4);
  }
}
