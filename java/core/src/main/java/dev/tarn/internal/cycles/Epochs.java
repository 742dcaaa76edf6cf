package dev.tarn.internal.cycles;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Decides when the epoch turns. A node that survives a collection is stamped, and until the epoch
 * turns no collection traces it again; a candidate among or next to such nodes is parked. The turn
 * is a full collection, so it must be rare enough to be cheap, and soon enough to bound garbage.
 */
final class Epochs {
  private static final long MIN_WAIT = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long MIN_GROWTH = 16 << 20;
  private static final long MIN_PARKED = 1 << 16;

  /** The wait is this many times the last turn's cost, doubling while turns find little. */
  private static final int MIN_PATIENCE = 10;

  private static final int MAX_PATIENCE = 320;

  private final AtomicBoolean turning = new AtomicBoolean();
  private volatile int current = 1;
  private volatile long notBefore = System.nanoTime();
  private volatile long bytesAfterTurn;
  private volatile long survivors;
  private int patience = MIN_PATIENCE;

  int current() {
    return current;
  }

  /**
   * Returns true, to one thread at a time, if a turn is due. That thread calls {@link #release}.
   *
   * @param patient whether time alone is a reason, as it is for the control thread
   */
  boolean tryReserveTurn(long parked, long liveBytes, boolean patient) {
    bytesAfterTurn = Math.min(bytesAfterTurn, liveBytes); // benign race: it only paces
    boolean due =
        parked > 0
            && (liveBytes > 2 * bytesAfterTurn + MIN_GROWTH
                || parked > 2 * survivors + MIN_PARKED
                || (patient && System.nanoTime() - notBefore >= 0));
    return due && turning.compareAndSet(false, true);
  }

  void release() {
    turning.set(false);
  }

  /** Makes every stamp stale. An old one that matches after a wrap only parks its node once. */
  synchronized void advance() {
    current = current % (1 << 29) + 1;
  }

  synchronized void turned(Outcome outcome, long liveBytes) {
    boolean fruitful = outcome.freed() >= outcome.captured() / 8;
    patience = fruitful ? MIN_PATIENCE : Math.min(2 * patience, MAX_PATIENCE);
    notBefore = System.nanoTime() + Math.max(MIN_WAIT, patience * outcome.nanos());
    bytesAfterTurn = liveBytes;
    survivors = outcome.captured() - outcome.freed();
  }
}
