package dev.tarn;

import dev.tarn.internal.cycles.Outcome;
import java.time.Duration;

/**
 * What the cycle collector did, in one call or since its heap was opened.
 *
 * @param collections how many ran; none does when there is no candidate
 * @param tracedNodes nodes that they looked at
 * @param freedNodes nodes that they found dead
 * @param sparedComponents cycles that looked dead, but that a thread touched before the verdict
 * @param captureTime spent tracing
 * @param validationTime spent deciding what is dead
 * @param commitTime spent freeing
 */
public record CollectionStats(
    long collections,
    long tracedNodes,
    long freedNodes,
    long sparedComponents,
    Duration captureTime,
    Duration validationTime,
    Duration commitTime) {

  static CollectionStats of(Outcome outcome) {
    return new CollectionStats(
        outcome.collections(),
        outcome.captured(),
        outcome.freed(),
        outcome.spared(),
        Duration.ofNanos(outcome.captureNanos()),
        Duration.ofNanos(outcome.judgeNanos()),
        Duration.ofNanos(outcome.commitNanos()));
  }
}
