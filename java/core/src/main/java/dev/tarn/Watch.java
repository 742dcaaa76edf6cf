package dev.tarn;

import dev.tarn.internal.sampling.Sample;
import dev.tarn.internal.sampling.Sampler;
import dev.tarn.spi.LeakWatch;
import java.lang.ref.Reference;
import org.jspecify.annotations.Nullable;

/** Stands for one sampled handle, which alone keeps it. */
final class Watch implements LeakWatch, Sample.Referent {
  /** Benign race: a sample that is off the list takes any call. */
  private @Nullable Sample sample;

  Watch(Sampler sampler, String kind, long size, double weight, boolean reportsLeaks) {
    sample = sampler.add(this, kind, size, weight, reportsLeaks);
  }

  @Override
  public void forget() {
    sample = null;
  }

  void resized(long bytes) {
    Sample own = sample;
    if (own != null) {
      own.resized(bytes);
    }
  }

  @Override
  public void reached(String channel, String handler) {
    Sample own = sample;
    if (own != null) {
      own.reached(channel, handler);
    }
  }

  @Override
  public void retained() {
    Sample own = sample;
    if (own != null) {
      own.retained();
    }
  }

  @Override
  public void close() {
    try {
      Sample own = sample;
      if (own != null) {
        own.close();
      }
    } finally {
      Reference.reachabilityFence(this);
    }
  }
}
