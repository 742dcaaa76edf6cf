package dev.tarn;

import dev.tarn.bindings.tarn_h;
import dev.tarn.internal.CriticalCalls;
import dev.tarn.internal.Memory;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A heap's blocks by address, for adapters. Any thread may call any method.
 *
 * <p>An address that is foreign, of another heap or inside a block is refused with {@link
 * IllegalArgumentException}. One that is already free is refused too, with {@link
 * IllegalStateException} while its chunk lasts, until the heap hands it out again. A refused call
 * changes nothing.
 */
public final class RawAllocator {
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
    sampler = new LeakSampler(owner.name(), tracking, armed -> watching = armed);
    tracer = tracking == LeakTracking.FULL ? new BlockTracer(heap) : null;
    // Tracing is done on the slow paths, so that the fast ones need not ask about it.
    this.fastHeap = tracer == null ? heap : NO_FAST_PATH;
    this.heap = heap;
    this.owner = owner;
    this.governor = governor;
    this.refusals = refusals;
  }

  /**
   * Returns the address of {@code size} uninitialized bytes, a multiple of 16. Size 0 gets a block
   * too.
   *
   * @throws HeapExhaustedError if they do not fit under the heap's limit
   */
  public long allocate(long size) {
    long address = CriticalCalls.tryAllocate(fastHeap, size);
    return address > 0 ? address : allocateSlowly(size, 1, 0);
  }

  /** Like {@link #allocate(long)}, at a multiple of {@code alignment}: a power of two to 2 MiB. */
  public long allocate(long size, long alignment) {
    long address = CriticalCalls.tryAllocateAligned(fastHeap, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, 0);
  }

  /** Like {@link #allocate(long, long)}, but zeroed. A large block's fresh pages stay untouched. */
  public long allocateZeroed(long size, long alignment) {
    long address = CriticalCalls.tryAllocateZeroed(fastHeap, size, alignment);
    return address > 0 ? address : allocateSlowly(size, alignment, tarn_h.TARN_ZEROED());
  }

  /** Frees a block, from any thread. It works on a closed heap too. */
  public void free(long address) {
    if (CriticalCalls.tryFree(fastHeap, address) != 0) {
      freeSlowly(address);
    }
  }

  /** Returns how many bytes of a live block may be used, which is at least what was asked for. */
  public long blockSize(long address) {
    long size = CriticalCalls.blockSize(heap, address);
    if (size < 0) {
      throw refusals.ofAddress(size, address);
    }
    return size;
  }

  /**
   * Makes a block at least {@code size} bytes, in place where it can, and returns its address. If
   * it moves, its first {@code keep} bytes move with it, and an alignment above 16 is lost. If this
   * throws, the block is as it was.
   */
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
    Memory.copy(address, moved, keep);
    if (tracer != null) {
      tracer.moved(address, moved);
    }
    free(address);
    return moved;
  }

  /**
   * Offers a new handle, of type {@code kind}, to the heap's leak tracking. Nearly always the
   * answer is null. Otherwise keep the watch in the handle alone, and close it with the handle.
   */
  public @Nullable LeakWatch watch(String kind) {
    return watching ? sampler.offer(kind) : null;
  }

  /**
   * The usual case of {@link #allocate(long)}, for an adapter that gives all other cases one
   * out-of-line method. Wait-free.
   *
   * @param watchable whether the caller offers its handles to {@link #watch}
   * @return an address that needs no such offer, or a negative number: call both methods instead
   */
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
