package dev.tarn.internal.counts;

/**
 * Loads and stores of a slot, by its address. The caller holds the slot's node. A node of 0 is
 * none. All are lock-free, and none frees a node.
 */
public final class Edges {
  private final Counts counts;

  public Edges(Counts counts) {
    this.counts = counts;
  }

  /** Returns the slot's node, which the caller now holds. */
  public long load(long slot) {
    while (true) {
      long guess = Header.getVolatile(slot, 0);
      if (guess == 0 || confirm(slot, guess)) {
        return guess;
      }
    }
  }

  /**
   * Since {@code guess} was read, its node may have died and another have taken the header. A
   * second read of the slot, with a count in hand, settles it.
   */
  public boolean confirm(long slot, long guess) {
    if (!counts.acquire(guess)) {
      return false;
    }
    if (Header.getVolatile(slot, 0) == guess) {
      return true;
    }
    counts.releaseLater(guess);
    return false;
  }

  /** The caller's count on {@code node} becomes the slot's. */
  public void store(long slot, long node) {
    drop(Header.getAndSet(slot, 0, node));
  }

  /** The caller's count on {@code node} becomes the slot's, or is given up. */
  public boolean compareAndStore(long slot, long expected, long node) {
    boolean stored = Header.compareAndSet(slot, 0, expected, node);
    drop(stored ? expected : node);
    return stored;
  }

  private void drop(long node) {
    if (node != 0) {
      counts.releaseLater(node);
    }
  }
}
