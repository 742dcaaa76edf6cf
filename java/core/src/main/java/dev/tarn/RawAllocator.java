package dev.tarn;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.internal.ffi.CriticalCalls;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.Governor;
import dev.tarn.internal.sampling.BlockTracer;
import dev.tarn.internal.sampling.LeakSampler;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A heap's blocks by address, from {@link NativeHeap#raw()}. {@link BlockAllocator} has the rules.
 */
public final class RawAllocator implements BlockAllocator {
  /** No heap has this handle, so every fast path answers "retry". */
  private static final long NO_FAST_PATH = -1;

  private final long fastHeap;
  private final long heap;
  private final NativeHeap owner;
  private final Governor governor;
  private final Refusals refusals;
  final LeakSampler sampler;
  final @Nullable BlockTracer tracer;

  /** Benign race: a stale read makes or misses an offer, and the sampler decides. */
  private boolean watching;

  RawAllocator(
      long heap, NativeHeap owner, Governor governor, Refusals refusals, LeakTracking tracking) {
    sampler =
        new LeakSampler(
            owner.name(),
            tracking != LeakTracking.OFF,
            tracking == LeakTracking.FULL,
            armed -> watching = armed);
    tracer = tracking == LeakTracking.FULL ? new BlockTracer(heap) : null;
    // Tracing is done on the slow paths, so that the fast ones need not ask about it.
    this.fastHeap = tracer == null ? heap : NO_FAST_PATH;
    this.heap = heap;
    this.owner = owner;
    this.governor = governor;
    this.refusals = refusals;
  }

  @Override
  public long allocate(long size) {
    long address = CriticalCalls.tryAllocate(fastHeap, size);
    return address > 0 ? address : allocateSlowly(size, 1, 0);
  }

  @Override
  public long allocate(long size, long alignment) {
    long address = CriticalCalls.tryAllocateAligned(fastHeap, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, 0);
  }

  @Override
  public long allocateZeroed(long size, long alignment) {
    long address = CriticalCalls.tryAllocateZeroed(fastHeap, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, tarn_h.TARN_ZEROED());
  }

  @Override
  public void free(long address) {
    if (CriticalCalls.tryFree(fastHeap, address) != 0) {
      freeSlowly(address);
    }
  }

  @Override
  public long blockSize(long address) {
    long size = CriticalCalls.blockSize(heap, address);
    if (size < 0) {
      throw refusals.ofAddress(size, address);
    }
    return size;
  }

  @Override
  public long grow(long address, long size, long keep) {
    long had = blockSize(address);
    if (keep < 0 || keep > had) {
      throw new IllegalArgumentException("Cannot keep " + keep + " bytes of a block of " + had);
    }
    if (size >= 0 && size <= had) {
      return address;
    }
    long moved;
    if (size <= tarn_h.TARN_MIN_GROWING_SIZE()) {
      moved = allocate(size);
    } else if (had > tarn_h.TARN_MIN_GROWING_SIZE() && extend(address, had, size)) {
      return address;
    } else {
      moved = allocateSlowly(size, 1, tarn_h.TARN_GROWING());
    }
    Bytes.copy(address, moved, keep);
    if (tracer != null) {
      tracer.moved(address, moved);
    }
    free(address);
    return moved;
  }

  @Override
  public @Nullable LeakWatch watch(String kind) {
    LeakSampler.Watch watch = watching ? sampler.offer(kind) : null;
    return watch != null ? watch::close : null;
  }

  @Override
  public long tryAllocate(long size, boolean watchable) {
    return watchable && watching ? -1 : CriticalCalls.tryAllocate(fastHeap, size);
  }

  private long allocateSlowly(long size, long alignment, int flags) {
    long address = tarn_h.tarn_allocate(heap, size, alignment, flags, governor.ceiling());
    if (address < 0) {
      address = retryAllocation(address, size, alignment, flags);
    }
    if (tracer != null) {
      tracer.allocated(address);
    }
    return address;
  }

  private long retryAllocation(long status, long size, long alignment, int flags) {
    long result =
        withRoom(
            status,
            size,
            size,
            ceiling -> tarn_h.tarn_allocate(heap, size, alignment, flags, ceiling));
    if (result < 0) {
      throw refusals.ofRequest(result, size, alignment);
    }
    return result;
  }

  /** Returns false for any refusal but exhaustion; moving the block then succeeds or says why. */
  private boolean extend(long address, long had, long size) {
    LongUnaryOperator attempt = ceiling -> tarn_h.tarn_extend(heap, address, size, ceiling);
    return withRoom(attempt.applyAsLong(governor.ceiling()), size, size - had, attempt) == 0;
  }

  private long withRoom(long status, long size, long growth, LongUnaryOperator attempt) {
    long result = status;
    if (Governor.needsRoom(result) && size <= owner.limit()) {
      owner.startTicking();
      result = governor.withRoom(growth, attempt);
      if (Governor.needsRoom(result) && owner.collectIfAnyNodes()) {
        result = governor.withRoom(growth, attempt);
      }
    }
    if (Governor.needsRoom(result)) {
      throw refusals.exhausted(result, size);
    }
    return result;
  }

  private void freeSlowly(long address) {
    if (tracer != null) {
      tracer.freeing(address);
    }
    long status = tarn_h.tarn_free(heap, address);
    if (status < 0) {
      throw refusals.ofAddress(status, address);
    }
  }

  /** For a request that is too large to put to the C heap. */
  HeapExhaustedError exhausted(long size) {
    return refusals.exhausted(tarn_h.TARN_OVER_CEILING(), size);
  }
}
