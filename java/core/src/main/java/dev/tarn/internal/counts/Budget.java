package dev.tarn.internal.counts;

/** How many nodes and slots a thread may still visit for the collector. */
public final class Budget {
  private long left;

  public Budget(long steps) {
    left = steps;
  }

  public static Budget unlimited() {
    return new Budget(Long.MAX_VALUE);
  }

  /** Takes the steps for a node with so many slots, unless too few are left. */
  public boolean spend(int slots) {
    boolean enough = left > slots;
    left -= enough ? 1 + slots : 0;
    return enough;
  }
}
