package dev.tarn.internal.cycles;

import dev.tarn.internal.policy.Clock;

/**
 * Decides when the epoch turns. A node that survives a collection is stamped, and until the epoch
 * turns no collection traces it again; a candidate among or next to such nodes is postponed. The
 * turn is a full collection, so it must be rare enough to be cheap, and soon enough to bound
 * garbage.
 */
final class Epochs {
  private static final long MIN_WAIT_NANOS = 500_000_000;
  private static final long MIN_GROWTH = 16 << 20;
  private static final long MIN_POSTPONED = 1 << 16;

  /** The wait is this many times the last turn's cost, doubling while turns find little. */
  private static final int MIN_PATIENCE = 10;

  private static final int MAX_PATIENCE = 320;

  private final Clock clock;
  private volatile int current = 1;
  private volatile long notBefore;
  private volatile long bytesAfterTurn;
  private volatile long survivors;
  private int patience = MIN_PATIENCE;

  Epochs(Clock clock) {
    this.clock = clock;
    notBefore = clock.nanos();
  }

  int current() {
    return current;
  }

  /**
   * Returns whether a turn is due.
   *
   * @param patient whether time alone is a reason, as it is in the background
   */
  boolean isTurnDue(long postponed, long liveBytes, boolean patient) {
    bytesAfterTurn = Math.min(bytesAfterTurn, liveBytes); // benign race: it only paces
    return postponed > 0
        && (liveBytes > 2 * bytesAfterTurn + MIN_GROWTH
            || postponed > 2 * survivors + MIN_POSTPONED
            || (patient && clock.nanos() - notBefore >= 0));
  }

  /** Makes every stamp stale. An old one that matches after a wrap only postpones its node once. */
  synchronized void advance() {
    current = current % (1 << 29) + 1;
  }

  synchronized void turned(Outcome outcome, long liveBytes) {
    boolean fruitful = outcome.freed() >= outcome.captured() / 8;
    patience = fruitful ? MIN_PATIENCE : Math.min(2 * patience, MAX_PATIENCE);
    notBefore = clock.nanos() + Math.max(MIN_WAIT_NANOS, patience * outcome.nanos());
    bytesAfterTurn = liveBytes;
    survivors = outcome.captured() - outcome.freed();
  }
}
