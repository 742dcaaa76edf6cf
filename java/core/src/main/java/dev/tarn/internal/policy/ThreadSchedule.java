package dev.tarn.internal.policy;

import dev.tarn.internal.ffi.CleanThread;
import dev.tarn.internal.ffi.bindings.tarn_h;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** A schedule in real time. Its daemon thread exists only while a chore is awake. */
final class ThreadSchedule extends Schedule implements Runnable {
  /** Each waking walks all heaps' chores, so those that are due close together share one. */
  private static final long MIN_CONTROL_WAIT_MILLIS = 10;

  /** A thread that the OS refuses is not asked for again at once, since the JVM logs each try. */
  private static final long RETRY_NANOS = 1_000_000_000;

  private final String name;
  private final long minWaitMillis;
  private boolean running;

  /** If running, when the thread looks next. Otherwise, when it may be started. */
  private long nextLook = System.nanoTime();

  private ThreadSchedule(String name, long minWaitMillis) {
    this.name = name;
    this.minWaitMillis = minWaitMillis;
  }

  @Override
  protected long nanos() {
    return System.nanoTime();
  }

  @Override
  protected boolean summonRunner(long due) {
    if (running) {
      if (due - nextLook < 0) {
        notifyAll();
      }
    } else if (nanos() - nextLook >= 0) {
      try {
        CleanThread.start(name, this);
        running = true;
      } catch (OutOfMemoryError _) {
        nextLook = nanos() + RETRY_NANOS;
      }
    }
    return running;
  }

  @Override
  public void run() {
    for (boolean first = true; ; first = false) {
      try {
        if (first) {
          tarn_h.tarn_reset_affinity(); // a pinned event loop may have started it
        }
        runDue();
        if (!awaitNext()) {
          return;
        }
      } catch (InterruptedException | VirtualMachineError _) {
        // A container may interrupt every thread that it finds, and memory must still go back.
      }
    }
  }

  @SuppressWarnings("WaitNotInLoop") // the caller's loop
  private synchronized boolean awaitNext() throws InterruptedException {
    long nanos = nanosToNext();
    if (nanos == NEVER) {
      nextLook = nanos();
      running = false;
      return false;
    }
    nextLook = nanos() + nanos;
    wait(Math.max(minWaitMillis, TimeUnit.NANOSECONDS.toMillis(nanos) + 1));
    return true;
  }

  /** Real time, with one control thread for all heaps. */
  static final class SystemClock implements Clock {
    static final Clock INSTANCE = new SystemClock();

    private final Schedule control = new ThreadSchedule("tarn-control", MIN_CONTROL_WAIT_MILLIS);

    @Override
    public long nanos() {
      return System.nanoTime();
    }

    @Override
    public void pause(long nanos) {
      boolean interrupted = Thread.interrupted(); // or it would not park at all
      LockSupport.parkNanos(nanos);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }

    @Override
    public Schedule control() {
      return control;
    }

    @Override
    public Schedule newSchedule(String threadName) {
      return new ThreadSchedule(threadName, 1);
    }

    @Override
    public void handOff(Runnable work) {
      Thread.ofVirtual().name("tarn-waiter").start(work);
    }
  }
}
