package dev.tarn.internal.counts;

import java.util.concurrent.atomic.AtomicIntegerArray;

/**
 * For each lane, the one word that decides between a collection and an upgrade: whichever moves it
 * from open first wins, for the whole component. A lane opens its word again only once every member
 * of the last component is closed or unmarked.
 */
public final class Verdicts {
  private static final int OPEN = 0;
  private static final int SPARED = 1;
  private static final int DEAD = 2;
  private static final int STRIDE = 16; // a cache line each

  private final AtomicIntegerArray words = new AtomicIntegerArray((Word.MAX_LANE + 1) * STRIDE);

  /** Comes before the first member is condemned, whose CAS publishes it. */
  public void open(int lane) {
    words.setRelease(lane * STRIDE, OPEN);
  }

  /** Returns false if an upgrade came first. */
  public boolean pronounceDead(int lane) {
    return words.compareAndSet(lane * STRIDE, OPEN, DEAD);
  }

  /** Returns false if the lane's current component is dead. Wait-free. */
  public boolean spare(int lane) {
    return words.compareAndExchange(lane * STRIDE, OPEN, SPARED) != DEAD;
  }
}
