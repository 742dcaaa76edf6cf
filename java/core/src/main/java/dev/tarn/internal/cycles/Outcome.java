package dev.tarn.internal.cycles;

/** What one or more collections did. */
public record Outcome(
    long collections,
    long captured,
    long freed,
    long freedBytes,
    long spared,
    long captureNanos,
    long judgeNanos,
    long commitNanos) {

  public static Outcome none() {
    return new Outcome(0, 0, 0, 0, 0, 0, 0, 0);
  }

  long nanos() {
    return captureNanos + judgeNanos + commitNanos;
  }

  Outcome plus(Outcome other) {
    return new Outcome(
        collections + other.collections,
        captured + other.captured,
        freed + other.freed,
        freedBytes + other.freedBytes,
        spared + other.spared,
        captureNanos + other.captureNanos,
        judgeNanos + other.judgeNanos,
        commitNanos + other.commitNanos);
  }
}
