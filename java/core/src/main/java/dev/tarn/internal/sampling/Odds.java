package dev.tarn.internal.sampling;

import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.Clock;
import java.util.function.LongConsumer;

/**
 * The chance that a new block is sampled: one part for being a block, and one for each byte. Both
 * follow the load, so that sampling costs a bounded share of the time. A sample stands for one over
 * its chance, which makes every estimate unbiased however the chances move.
 *
 * <p>A block whose chance is below C's pick odds is considered only if C picked it. A busy heap's
 * fast path then pays one comparison of the size.
 */
final class Odds {
  /** Samples a second. A site that keeps 1 in 200 blocks gets at least 225 in half a minute. */
  private static final double BY_COUNT = 1500;

  private static final double BY_BYTES = 500;
  private static final double MOST_PER_BLOCK = 1.0 / 8;
  private static final double MOST_PER_BYTE = 1.0 / (512 << 10);

  /** The odds are set anew after so long or so many samples, and fall by at most this factor. */
  private static final long WINDOW_NANOS = 100_000_000;

  private static final int WINDOW_SAMPLES = 256;
  private static final double MAX_FALL = 8;

  private final Clock clock;
  private final LongConsumer setOfferFrom;

  private volatile double perBlock = MOST_PER_BLOCK;
  private volatile double perByte = MOST_PER_BYTE;
  private volatile long windowStart;

  // Estimates for the window, under the monitor.
  private double blocks;
  private double bytes;
  private int samples;

  /** {@code setOfferFrom} hears from which size on every block must be offered. */
  Odds(Clock clock, LongConsumer setOfferFrom) {
    this.clock = clock;
    this.setOfferFrom = setOfferFrom;
    windowStart = clock.nanos();
  }

  double chance(long size) {
    return Math.min(1, perBlock + (double) size * perByte);
  }

  synchronized void sampled(long size, double weight) {
    blocks += weight;
    bytes += weight * (double) size;
    if (++samples >= WINDOW_SAMPLES) {
      adapt();
    } else {
      adaptIfDue();
    }
  }

  void adaptIfDue() {
    if (clock.nanos() - windowStart >= WINDOW_NANOS) {
      adapt();
    }
  }

  private synchronized void adapt() {
    long now = clock.nanos();
    double seconds = (double) Math.max(1, now - windowStart) / 1e9;
    perBlock = next(perBlock, BY_COUNT * seconds / blocks, MOST_PER_BLOCK);
    perByte = next(perByte, BY_BYTES * seconds / bytes, MOST_PER_BYTE);
    windowStart = now;
    blocks = 0;
    bytes = 0;
    samples = 0;
    setOfferFrom.accept((long) Math.max(0, (1.0 / tarn_h.TARN_PICK_ODDS() - perBlock) / perByte));
  }

  private static double next(double now, double wanted, double most) {
    return Math.clamp(wanted, now / MAX_FALL, most);
  }
}
