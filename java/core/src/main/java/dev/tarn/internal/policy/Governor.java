package dev.tarn.internal.policy;

import dev.tarn.internal.events.Events;
import dev.tarn.internal.ffi.NativeHandles;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_h;
import java.time.Duration;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongUnaryOperator;

/**
 * Decides when one heap may grow and when it gives memory back.
 *
 * <p>The C heap commits pages only up to the <em>ceiling</em> that each call passes. A request that
 * would pass it comes here, and the ceiling rises by one step. But if the heap is already much
 * larger than its <em>peak</em> of live bytes, the free memory of all threads and sizes is first
 * <em>gathered</em> for reuse, and if that does not do, purged in exchange.
 */
public final class Governor {
  /** Free pages go back after one to two ticks, so a pulse shorter than one keeps its memory. */
  public static final Duration TICK = Duration.ofSeconds(3);

  private static final long MIB = 1 << 20;
  private static final long MIN_STEP = 4 * MIB;

  private static final int CORES = Runtime.getRuntime().availableProcessors();

  /** About what a thread with mixed sizes keeps on its stacks. */
  private static final long STACKS_OF_A_THREAD = 8 * MIB;

  /** Marking, purging, and then purging the descriptors of what was purged. */
  private static final int TICKS_TO_SETTLE = 3;

  private final String name;
  private final NativeHandles heap;
  private final long limit;

  /** Held by every trim, so that a last attempt never misses chunks that another has detached. */
  private final ReentrantLock lock = new ReentrantLock();

  private volatile long ceiling;
  private long peak;
  private long allocatedAtLastStep;
  private boolean gathered;
  private long operationsAtLastTick;
  private int quietTicks;

  public Governor(String name, NativeHandles heap, long limit) {
    this.name = name;
    this.heap = heap;
    this.limit = limit;
  }

  public static boolean needsRoom(long result) {
    return result == tarn_h.TARN_OVER_CEILING() || result == tarn_h.TARN_MAP_FAILED();
  }

  public long ceiling() {
    return ceiling;
  }

  /**
   * Makes room for {@code size} more bytes until {@code attempt}, which takes a ceiling, has enough
   * or nothing is left to try. Returns its last result.
   */
  public long withRoom(long size, LongUnaryOperator attempt) {
    lock.lock();
    try {
      long result = attempt.applyAsLong(ceiling); // another thread may have made room
      if (needsRoom(result)) {
        result = grow(size, attempt);
      }
      // At the limit. Reuse is cheapest, then purging just enough, then purging everything.
      for (long purge : new long[] {0, size + MIN_STEP, Long.MAX_VALUE}) {
        if (needsRoom(result)) {
          trimNow(purge);
          result = attempt.applyAsLong(limit);
        }
      }
      return result;
    } finally {
      lock.unlock();
    }
  }

  private long grow(long size, LongUnaryOperator attempt) {
    NativeStats stats = heap.total();
    long step = Math.max(MIN_STEP, stats.committedBytes() / 16);
    peak = Math.max(peak, stats.liveBytes() + size);
    // A heap that turns its memory over many times between two steps is using what looks idle.
    boolean churning = stats.allocatedBytes() - allocatedAtLastStep > 8 * step;
    long allowance = 16 * MIB + (churning ? 2 * peak + stackAllowance(stats) : peak + peak / 4);
    long excess = stats.committedBytes() + size - allowance;
    if (excess > 0 && !gathered) {
      gathered = true; // once for each step, or a trickle of free chunks would cost a trim each
      trimNow(0);
      long result = attempt.applyAsLong(ceiling);
      if (!needsRoom(result)) {
        return result;
      }
    }
    if (excess > 0) {
      trimNow(Math.min(excess, size + step) + step);
    }
    gathered = false;
    allocatedAtLastStep = stats.allocatedBytes();
    long result = attempt.applyAsLong(limit);
    ceiling = Math.min(limit, heap.total().committedBytes() + step);
    return result;
  }

  /**
   * With less than busy threads keep, the heap would gather hundreds of times a second, at twice
   * the cost for each operation. Past 16 threads a core, memory counts for more than that.
   */
  private static long stackAllowance(NativeStats stats) {
    return STACKS_OF_A_THREAD * Math.clamp(stats.threads(), 2 * CORES, 16 * CORES);
  }

  /** Gives back all that is free, and returns the bytes. */
  public long trim() {
    lock.lock();
    try {
      long purged = trimNow(Long.MAX_VALUE);
      settle();
      return purged;
    } finally {
      lock.unlock();
    }
  }

  /** Called once a {@link #TICK}. On an idle heap it soon does no more than read the counters. */
  public void tick() {
    lock.lock();
    try {
      NativeStats stats = heap.total();
      long operations = stats.allocations() + stats.frees();
      quietTicks =
          operations == operationsAtLastTick ? Math.min(quietTicks + 1, TICKS_TO_SETTLE) : 0;
      operationsAtLastTick = operations;
      if (quietTicks < TICKS_TO_SETTLE && trim(true, Long.MAX_VALUE) > 0) {
        settle();
      }
    } finally {
      lock.unlock();
    }
  }

  /** After memory went back, growing again has to be earned again. */
  private void settle() {
    long committed = heap.total().committedBytes();
    peak = Math.min(peak, committed);
    ceiling = Math.min(ceiling, committed + MIN_STEP);
  }

  private long trimNow(long maxBytes) {
    return trim(false, maxBytes);
  }

  private long trim(boolean aged, long maxBytes) {
    Events.Trim event = Events.beginTrim();
    long purged = heap.trim(aged ? tarn_h.TARN_TRIM_AGED() : tarn_h.TARN_TRIM_NOW(), maxBytes);
    if (event != null) {
      event.finish(name, aged, purged);
    }
    return purged;
  }
}
