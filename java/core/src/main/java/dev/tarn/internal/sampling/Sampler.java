package dev.tarn.internal.sampling;

import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Samples one heap's handles, for its profile and its leak reports. It never asks for a GC. */
public final class Sampler {
  /** About 3 MiB of Java heap, and enough to tell a holder of a thousandth of the bytes. */
  private static final int MAX_SAMPLES = 16_384;

  private final boolean takesAll;
  private final Clock clock;
  private final long start;
  private final Odds odds;
  private final Samples samples;
  private final LeakReports reports;

  /** The caller keeps the size from which it must offer every block, starting at 0. */
  public Sampler(String heapName, boolean takesAll, Clock clock, LongConsumer setOfferFrom) {
    this.takesAll = takesAll;
    this.clock = clock;
    start = clock.nanos();
    odds = new Odds(clock, setOfferFrom);
    samples = new Samples(takesAll ? Integer.MAX_VALUE : MAX_SAMPLES);
    reports = new LeakReports(heapName);
  }

  public boolean takesAll() {
    return takesAll;
  }

  /**
   * Returns how many blocks this one stands for, or 0 if it is not to be sampled.
   *
   * @param picked whether it is offered only because C picked it
   */
  public double offer(long size, boolean picked) {
    if (takesAll) {
      return 1;
    }
    double offered = picked ? 1.0 / tarn_h.TARN_PICK_ODDS() : 1;
    double chance = Math.min(odds.chance(size), offered);
    if (ThreadLocalRandom.current().nextDouble() * offered < chance) {
      odds.sampled(size, 1 / chance);
      return 1 / chance;
    }
    if (picked) {
      odds.adaptIfDue();
    }
    return 0;
  }

  /** Without a referent, the sample is never taken for a leak. */
  public Sample add(
      Sample.@Nullable Referent referent,
      String kind,
      long size,
      double weight,
      boolean reportsLeaks) {
    Site site = Site.here(samples, kind, reportsLeaks);
    Sample sample = new Sample(referent, samples.dropped, site, size, weight, seconds());
    samples.add(sample);
    return sample;
  }

  private int seconds() {
    return (int) ((clock.nanos() - start) / 1_000_000_000);
  }

  public void forEach(Consumer<Sighting> action) {
    reportLeaks();
    int now = seconds();
    for (Sample each : samples.all()) {
      if (each.weight > 0) {
        action.accept(Sighting.of(each, now));
      }
    }
  }

  /** An idle heap has no thread that would report, so this does. */
  public long leaks() {
    reportLeaks();
    return reports.count();
  }

  /** With each tick of the heap. */
  public void tick() {
    if (!takesAll) {
      odds.adaptIfDue();
    }
    samples.nameAll();
    reportLeaks();
  }

  /** A leaked sample stays in the profile, as its block stays in the heap. */
  private void reportLeaks() {
    List<Sighting> found = null;
    while (samples.dropped.poll() instanceof Sample sample) {
      if (samples.contains(sample)) {
        sample.trail().leaked = true;
        if (sample.site.reportsLeaks()) {
          found = found != null ? found : new ArrayList<>();
          found.add(Sighting.of(sample, seconds()));
        }
      }
    }
    if (found != null) {
      reports.announce(found);
    }
  }
}
