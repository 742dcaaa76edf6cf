package dev.tarn.bench.harness;

/** Random indices below a bound, from a generator too cheap to show in a timing. */
public final class RandomSlots {
  private final long bound;
  private long state;

  public RandomSlots(int bound) {
    this.bound = bound;
  }

  public int next() {
    state = state * 6364136223846793005L + 1442695040888963407L; // Knuth's MMIX constants
    return (int) (((state >>> 32) * bound) >>> 32);
  }
}
