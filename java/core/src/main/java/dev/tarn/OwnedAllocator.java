package dev.tarn;

import dev.tarn.internal.ffi.CriticalCalls;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.OwnedBlocks;
import org.jspecify.annotations.Nullable;

/** The blocks of a heap's handles. {@link OwnedBlocks} has the rules. */
final class OwnedAllocator extends Allocator implements OwnedBlocks {
  /** Every block has this alignment, so asking for no more leaves its size as it is. */
  static final long USUAL_ALIGNMENT = 16;

  OwnedAllocator(Zone zone) {
    super(zone, tarn_h.TARN_OWNED());
  }

  @Override
  long allocateQuickly(long size) {
    return CriticalCalls.tryAllocateOwned(fastZone, size);
  }

  @Override
  public long allocate(long size) {
    long address = allocateQuickly(size);
    return address > 0 ? address : allocateSlowly(size, 1, 0);
  }

  /** With more than the usual alignment, the block must be freed without its size. */
  long allocateZeroed(long size, long alignment) {
    long address = CriticalCalls.tryAllocateOwnedZeroed(fastZone, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, tarn_h.TARN_ZEROED());
  }

  @Override
  public long tryAllocate(long size, boolean watchable) {
    return allocateUnlessWatching(size, watchable);
  }

  @Override
  public void free(long address, long size) {
    if (CriticalCalls.tryFreeOwned(fastZone, address, size) != 0) {
      freeSlowly(address);
    }
  }

  @Override
  public void free(long address) {
    free(address, tarn_h.TARN_ANY_SIZE());
  }

  @Override
  public long blockSize(long address) {
    long size = CriticalCalls.tryOwnedSize(zone, address);
    return size >= 0 ? size : checkedSize(tarn_h.tarn_owned_size(zone, address), address);
  }

  @Override
  public long grow(long address, long size, long wish, long keep) {
    return enlarge(address, size, wish, keep);
  }

  @Override
  public long affordable(long size, long wish) {
    return admission.affordable(size, wish);
  }

  @Override
  public void shrink(long address, long size) {
    if (size < 0) {
      throw new IllegalArgumentException("Cannot shrink a block to " + size + " bytes");
    }
    if (size < blockSize(address) && mayHaveOwnUnits(address)) {
      upkeep.wake();
      // A closed heap refuses, and the block keeps its pages until it is freed.
      tarn_h.tarn_shrink(zone, address, size);
    }
  }

  @Override
  public @Nullable LeakWatch watch(String kind) {
    return offer(kind);
  }

  /** For a request that is too large to put to the C heap. */
  HeapExhaustedError exhausted(long size) {
    return refusals.exhausted(tarn_h.TARN_OVER_CEILING(), size, null);
  }
}
