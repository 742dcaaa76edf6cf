package dev.tarn;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.internal.ffi.CriticalCalls;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.Admission;
import dev.tarn.internal.policy.Chore;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.Request;
import dev.tarn.internal.sampling.BlockTracer;
import dev.tarn.internal.sampling.LeakSampler;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import org.jspecify.annotations.Nullable;

/**
 * A heap's blocks by address, from {@link NativeHeap#raw()}. {@link BlockAllocator} has the rules.
 */
public final class RawAllocator implements BlockAllocator {
  /** No zone has this id, so every fast path answers "retry". */
  private static final long NO_FAST_PATH = -1;

  /** The refusal of a wish is a negative status, and not an error. */
  enum Need {
    WISH,
    MUST
  }

  private final long fastZone;
  private final long zone;
  private final Admission admission;
  private final Refusals refusals;
  private final Chore upkeep;
  final @Nullable BlockTracer tracer;
  private @Nullable LeakSampler sampler;

  /** Benign race: a stale read makes or misses an offer, and the sampler decides. */
  private boolean watching;

  RawAllocator(long zone, Admission admission, Refusals refusals, Chore upkeep, boolean traced) {
    tracer = traced ? new BlockTracer(zone) : null;
    // Tracing is done on the slow paths, so that the fast ones need not ask about it.
    this.fastZone = traced ? NO_FAST_PATH : zone;
    this.zone = zone;
    this.admission = admission;
    this.refusals = refusals;
    this.upkeep = upkeep;
  }

  /** Before the heap is in use. */
  LeakSampler startSampling(String heapName, Clock clock) {
    sampler = new LeakSampler(heapName, tracer != null, clock, armed -> watching = armed);
    return sampler;
  }

  @Override
  public long allocate(long size) {
    long address = CriticalCalls.tryAllocate(fastZone, size);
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
    long address = watchable && watching ? -1 : CriticalCalls.tryAllocate(fastZone, size);
    if (address < 0) {
      Bytes.pollForSafepoint(); // for a caller that only tries again
    }
    return address;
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
    return size >= 0 ? size : blockSizeSlowly(address);
  }

  private long blockSizeSlowly(long address) {
    long size = tarn_h.tarn_block_size(zone, address);
    if (size < 0) {
      throw refusals.ofAddress(size, address);
    }
    return size;
  }

  @Override
  public long grow(long address, long size, long keep) {
    return grow(address, size, size, keep);
  }

  @Override
  public long grow(long address, long size, long wish, long keep) {
    long had = blockSize(address);
    if (keep < 0 || keep > had) {
      throw new IllegalArgumentException("Cannot keep " + keep + " bytes of a block of " + had);
    }
    if (size >= 0 && size <= had) {
      return address;
    }
    long moved = size >= 0 && wish > size ? findRoom(address, had, wish, Need.WISH) : -1;
    if (moved < 0) {
      moved = findRoom(address, had, size, Need.MUST);
    }
    if (moved == address) {
      return address;
    }
    Bytes.copy(Bytes.ALL, address, Bytes.ALL, moved, keep);
    if (tracer != null) {
      tracer.moved(address, moved);
    }
    free(address); // last, since nothing may throw once the old block is gone
    return moved;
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
    LeakSampler.Watch watch = watching && sampler != null ? sampler.offer(kind) : null;
    return watch != null ? watch::close : null;
  }

  private long allocateSlowly(long size, long alignment, int flags) {
    return allocateSlowly(size, alignment, flags, Need.MUST);
  }

  private long allocateSlowly(long size, long alignment, int flags, Need need) {
    upkeep.wake();
    long address = tarn_h.tarn_allocate(zone, size, alignment, flags, admission.ceiling());
    if (address < 0) {
      address = admit(address, Request.toAllocate(zone, size, alignment, flags), size, need);
    }
    if (address < 0 && need == Need.MUST) {
      throw refusals.ofRequest(address, size, alignment);
    }
    upkeep.wake();
    if (tracer != null && address > 0) {
      tracer.allocated(address);
    }
    return address;
  }

  /** Returns the block's own address if it grew in place, and otherwise a new block's. */
  private long findRoom(long address, long had, long size, Need need) {
    long status =
        mayHaveOwnUnits(address) ? extend(address, had, size, need) : tarn_h.TARN_NO_ROOM();
    if (status == 0) {
      return address;
    }
    if (Admission.needsRoom(status)) {
      return status; // a move would need more
    }
    if (size > tarn_h.TARN_MIN_GROWING_SIZE()) {
      return allocateSlowly(size, 1, tarn_h.TARN_GROWING(), need);
    }
    long moved = CriticalCalls.tryAllocate(fastZone, size);
    return moved > 0 ? moved : allocateSlowly(size, 1, 0, need);
  }

  /** It saves most small blocks a downcall. */
  private static boolean mayHaveOwnUnits(long address) {
    return address % tarn_h.TARN_UNIT_SIZE() == 0;
  }

  private long extend(long address, long had, long size, Need need) {
    upkeep.wake();
    long status = tarn_h.tarn_extend(zone, address, size, 0, admission.ceiling());
    if (status < 0) {
      status = admit(status, Request.toExtend(zone, address, had, size), size, need);
    }
    upkeep.wake();
    return status;
  }

  private long admit(long status, Request request, long size, Need need) {
    long result = Admission.needsRoom(status) ? admission.admit(request) : status;
    if (result < 0 && Admission.needsRoom(result) && need == Need.MUST) {
      upkeep.wake();
      throw refusals.exhausted(result, size, request.judgedBy());
    }
    return result;
  }

  // The upkeep is woken before each slow path, in case an error follows it, and again after it, in
  // case this thread was held up for so long that the heap fell idle.
  private void freeSlowly(long address) {
    if (tracer != null) {
      tracer.freeing(address);
    }
    upkeep.wake();
    long status = tarn_h.tarn_free(zone, address);
    if (status < 0) {
      throw refusals.ofAddress(status, address);
    }
    try {
      upkeep.wake();
    } catch (VirtualMachineError _) {
      // A caller that saw an error would take the block for its own still.
    }
  }

  /** For a request that is too large to put to the C heap. */
  HeapExhaustedError exhausted(long size) {
    return refusals.exhausted(tarn_h.TARN_OVER_CEILING(), size, null);
  }
}
