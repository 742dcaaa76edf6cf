package dev.tarn.internal.policy;

/** Where policy gets the time from, and who runs its background work. */
public interface Clock {
  /** The real one. */
  static Clock system() {
    return ThreadSchedule.SystemClock.INSTANCE;
  }

  /** As {@link System#nanoTime}. */
  long nanos();

  /** The schedule that all heaps share, for chores that are short. */
  Schedule control();

  /** A schedule for one heap's collections, which may take long. */
  Schedule newCollectorSchedule();
}
