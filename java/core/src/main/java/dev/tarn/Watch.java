package dev.tarn;

import dev.tarn.internal.sampling.Sample;
import dev.tarn.internal.sampling.Sampler;
import dev.tarn.spi.LeakWatch;
import java.lang.ref.Reference;

/** Stands for one sampled handle, which alone keeps it. */
final class Watch implements LeakWatch {
  final Sample sample;

  @SuppressWarnings("NullAway") // the sampler only refers to this, weakly
  Watch(Sampler sampler, String kind, long size, double weight, boolean reportsLeaks) {
    sample = sampler.add(this, kind, size, weight, reportsLeaks);
  }

  @Override
  public void reached(String channel, String handler) {
    sample.reached(channel, handler);
  }

  @Override
  public void retained() {
    sample.retained();
  }

  @Override
  public void close() {
    try {
      sample.close();
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
