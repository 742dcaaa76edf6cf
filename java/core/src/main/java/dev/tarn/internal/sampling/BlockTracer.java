package dev.tarn.internal.sampling;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Under full tracking, the sample of each raw block, which has no handle to keep it. */
public final class BlockTracer {
  private final long zone;
  private final Sampler sampler;
  private final Map<Long, Sample> samples = new ConcurrentHashMap<>();

  public BlockTracer(long zone, Sampler sampler) {
    this.zone = zone;
    this.sampler = sampler;
  }

  public void allocated(long address) {
    samples.put(
        address, sampler.add(null, "raw block", tarn_h.tarn_block_size(zone, address), 1, false));
  }

  /** A block that grows keeps the site where it was first allocated. It may not have moved. */
  public void grown(long from, long to) {
    Sample first = samples.remove(from);
    if (first != null) {
      freeing(to);
      first.resized(tarn_h.tarn_block_size(zone, to));
      samples.put(to, first);
    }
  }

  /** Comes before the free, after which another thread may get the same address. */
  public void freeing(long address) {
    Sample sample = samples.remove(address);
    if (sample != null) {
      sample.close();
    }
  }
}
