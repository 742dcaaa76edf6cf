package dev.tarn.internal.policy;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Background work that runs once a period for as long as it has something to do, and then sleeps
 * until it is woken. Nothing refers to a sleeping chore but its heap.
 */
public final class Chore {
  /** One round of a chore. It must not wait for anything that a heap's users can hold up. */
  public interface Work {
    /** Returns whether to run again. */
    boolean run();
  }

  private final Schedule schedule;
  final long period;
  volatile @Nullable Work work;

  /** Whether a round is sure to begin later. A round clears it as it begins. */
  volatile boolean promised;

  // Under the schedule's monitor.
  boolean listed;
  long due;
  @Nullable Chore next;

  /** What its last round returned. */
  volatile boolean unfinished;

  public Chore(Schedule schedule, Duration period, Work work) {
    this.schedule = schedule;
    this.period = period.toNanos();
    this.work = work;
  }

  /**
   * Has a round begin within a period from now. Nearly always this is one read. If the JVM cannot
   * start a thread, it returns all the same, and a later call tries again.
   */
  public void wake() {
    if (!promised) {
      try {
        schedule.wake(this);
      } catch (VirtualMachineError _) {
        // Nothing was promised.
      }
    }
  }

  /** Whether a round is to come, or under way. */
  public boolean isAwake() {
    return work != null && (promised || unfinished);
  }

  /** Ends it for good, and lets go of its heap. */
  public void cancel() {
    work = null;
    promised = true;
  }
}
