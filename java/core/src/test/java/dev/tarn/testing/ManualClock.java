package dev.tarn.testing;

import dev.tarn.NativeHeap;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.Schedule;
import java.lang.reflect.Method;
import java.time.Duration;

/** Simulated time. Its heaps have no thread; their background work runs inside {@link #advance}. */
public final class ManualClock implements Clock {
  private volatile long now = Long.MAX_VALUE - Duration.ofSeconds(5).toNanos(); // nanoTime may wrap

  private final Schedule schedule =
      new Schedule() {
        @Override
        protected long nanos() {
          return now;
        }

        @Override
        protected boolean summonRunner(long due) {
          return true;
        }
      };

  public NativeHeap.Builder builder() {
    try {
      Method setter = NativeHeap.Builder.class.getDeclaredMethod("clock", Clock.class);
      setter.setAccessible(true);
      return (NativeHeap.Builder) setter.invoke(NativeHeap.builder(), this);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The builder takes no clock", e);
    }
  }

  public synchronized void advance(Duration duration) {
    long left = duration.toNanos();
    for (long next = schedule.nanosToNext(); next <= left; next = schedule.nanosToNext()) {
      now += next;
      left -= next;
      schedule.runDue();
    }
    now += left;
  }

  public void advanceSeconds(long seconds) {
    advance(Duration.ofSeconds(seconds));
  }

  /** Whether real time would have no thread now. */
  public boolean isIdle() {
    return schedule.nanosToNext() == Schedule.NEVER;
  }

  @Override
  public long nanos() {
    return now;
  }

  @Override
  public void pause(long nanos) {
    advance(Duration.ofNanos(nanos));
  }

  @Override
  public Schedule control() {
    return schedule;
  }

  @Override
  public Schedule newSchedule(String threadName) {
    return schedule;
  }

  @Override
  public void handOff(Runnable work) {
    work.run();
  }
}
