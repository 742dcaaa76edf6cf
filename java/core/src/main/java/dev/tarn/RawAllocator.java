package dev.tarn;

import dev.tarn.internal.ffi.CriticalCalls;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import org.jspecify.annotations.Nullable;

/**
 * A heap's blocks by address, from {@link NativeHeap#raw()}. {@link BlockAllocator} has the rules.
 */
public final class RawAllocator extends Allocator implements BlockAllocator {
  RawAllocator(Zone zone) {
    super(zone, 0);
  }

  @Override
  long allocateQuickly(long size) {
    return CriticalCalls.tryAllocate(fastZone, size);
  }

  @Override
  public long allocate(long size) {
    long address = allocateQuickly(size);
    return address > 0 ? address : allocateSlowly(size, 1, 0);
  }

  @Override
  public long allocate(long size, long alignment) {
    long address = CriticalCalls.tryAllocateAligned(fastZone, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, 0);
  }

  @Override
  public long allocateZeroed(long size, long alignment) {
    long address = CriticalCalls.tryAllocateZeroed(fastZone, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, tarn_h.TARN_ZEROED());
  }

  @Override
  public long tryAllocate(long size, boolean watchable) {
    return polled(watchable && sampler != null ? -1 : allocateQuickly(size));
  }

  @Override
  public void free(long address) {
    if (CriticalCalls.tryFree(fastZone, address) != 0) {
      freeSlowly(address);
    }
  }

  @Override
  public long blockSize(long address) {
    long size = CriticalCalls.tryBlockSize(zone, address);
    return size >= 0 ? size : checkedSize(tarn_h.tarn_block_size(zone, address), address);
  }

  @Override
  public long grow(long address, long size, long keep) {
    return enlarge(address, size, size, keep);
  }

  @Override
  public @Nullable LeakWatch watch(String kind) {
    // With no size it counts for nothing in the profile.
    return sampler != null && sampler.offer(0, false) > 0
        ? new Watch(sampler, kind, 0, 0, true)
        : null;
  }

  @Override
  public @Nullable LeakWatch watch(String kind, long address) {
    if (sampler == null || tracer != null) {
      return watch(kind); // the tracer has its bytes
    }
    long size = blockSize(address);
    double weight = sampler.offer(size, false);
    return weight > 0 ? new Watch(sampler, kind, size, weight, true) : null;
  }
}
