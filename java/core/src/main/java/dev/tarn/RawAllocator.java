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
    return allocateUnlessWatching(size, watchable);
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
    return offer(kind);
  }
}
