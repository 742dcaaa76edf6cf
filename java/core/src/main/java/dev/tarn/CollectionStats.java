package dev.tarn;

import dev.tarn.internal.cycles.Outcome;
import java.time.Duration;

/**
 * What the cycle collector did, in one call or since its heap was opened. Later releases may add
 * figures.
 */
public final class CollectionStats {
  private final Outcome outcome;

  CollectionStats(Outcome outcome) {
    this.outcome = outcome;
  }

  /** {@return how many collections ran; none does when there is no candidate} */
  public long collections() {
    return outcome.collections();
  }

  /** {@return the nodes that they looked at} */
  public long tracedNodes() {
    return outcome.captured();
  }

  /** {@return the nodes that they found dead} */
  public long freedNodes() {
    return outcome.freed();
  }

  /** {@return the cycles that looked dead, but that a thread touched before the verdict} */
  public long sparedComponents() {
    return outcome.spared();
  }

  /** {@return the time spent tracing} */
  public Duration captureTime() {
    return Duration.ofNanos(outcome.captureNanos());
  }

  /** {@return the time spent deciding what is dead} */
  public Duration validationTime() {
    return Duration.ofNanos(outcome.judgeNanos());
  }

  /** {@return the time spent freeing} */
  public Duration commitTime() {
    return Duration.ofNanos(outcome.commitNanos());
  }

  @Override
  public String toString() {
    return "CollectionStats[collections="
        + collections()
        + ", tracedNodes="
        + tracedNodes()
        + ", freedNodes="
        + freedNodes()
        + ", time="
        + captureTime().plus(validationTime()).plus(commitTime())
        + "]";
  }
}
