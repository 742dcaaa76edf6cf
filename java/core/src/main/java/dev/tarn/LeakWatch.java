package dev.tarn;

import java.lang.ref.Reference;

/**
 * Stands for one sampled handle. If it is garbage-collected before it is closed, the heap logs a
 * leak with the handle's allocation site. See {@link RawAllocator#watch}.
 */
public final class LeakWatch implements AutoCloseable {
  private final LeakSampler.Sample sample;

  LeakWatch(LeakSampler sampler, String kind, AllocationSite site) {
    sample = sampler.register(this, kind, site);
  }

  /** Says that the handle was closed. */
  @Override
  public void close() {
    try {
      sample.forget();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
