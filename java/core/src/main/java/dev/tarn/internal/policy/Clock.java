package dev.tarn.internal.policy;

/** Where policy gets the time from, and who runs its background work. */
public interface Clock {
  /** The real one. */
  static Clock system() {
    return ThreadSchedule.SystemClock.INSTANCE;
  }

  /** As {@link System#nanoTime}. */
  long nanos();

  /** Lets about so much time pass. An interrupt may cut it short, and stays pending. */
  void pause(long nanos);

  /** The schedule that all heaps share, for chores that are short. */
  Schedule control();

  /** A schedule with a thread of its own, for one heap's work that may take long. */
  Schedule newSchedule(String threadName);

  /** Runs an application's code where it holds up none of Tarn's. */
  void handOff(Runnable work);
}
