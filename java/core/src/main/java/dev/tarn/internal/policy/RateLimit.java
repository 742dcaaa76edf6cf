package dev.tarn.internal.policy;

import java.time.Duration;

/** Lets one event through in each period, for the log. */
public final class RateLimit {
  private final Clock clock;
  private final long period;
  private long next;
  private long count;

  public RateLimit(Clock clock, Duration period) {
    this.clock = clock;
    this.period = period.toNanos();
    next = clock.nanos();
  }

  /** Returns 0 to hold this event back, or else how many there were since the last that passed. */
  public synchronized long pass() {
    count++;
    long now = clock.nanos();
    if (now - next < 0) {
      return 0;
    }
    next = now + period;
    long passed = count;
    count = 0;
    return passed;
  }
}
