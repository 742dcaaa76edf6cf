package dev.tarn.internal.policy;

import dev.tarn.internal.events.Events;
import dev.tarn.internal.ffi.CHeap;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_stats;

/**
 * How large a heap may be below its limit. The ceiling rises a step at a time. But a heap that is
 * already past its <em>allowance</em>, a little more than its peak of live bytes, first
 * <em>gathers</em> the free memory of all threads and sizes for reuse, and if that does not do,
 * purges it in exchange. So a load that shifts between sizes does not stack its peaks.
 */
public final class Growth {
  private static final long MIB = 1 << 20;
  private static final long MIN_STEP = 4 * MIB;

  /** About what a thread with mixed sizes keeps on its stacks. */
  private static final long STACKS_OF_A_THREAD = 8 * MIB;

  private final String name;
  private final CHeap heap;
  private final int cores = Runtime.getRuntime().availableProcessors();

  // Benign race: a trim lowers these without Admission's monitor, and they only pace.
  private volatile long ceiling;
  private volatile long peak;

  // Under Admission's monitor.
  private long allocatedAtLastStep;
  private long threadsBeforeGathering;
  private boolean gathered;

  public Growth(String name, CHeap heap) {
    this.name = name;
    this.heap = heap;
  }

  long ceiling() {
    return ceiling;
  }

  /** Returns the result of the request's last attempt, which may go up to the limit. */
  long raiseCeilingFor(Request request) {
    NativeStats stats = heap.stats();
    long size = request.growth;
    long step = Math.max(MIN_STEP, stats.committedBytes() / 32);
    long allocated = tarn_stats.all_allocated_bytes(stats.fields());
    long threads = Math.max(threadsBeforeGathering, tarn_stats.threads(stats.fields()));
    peak = Math.max(peak, stats.liveBytes() + size);
    // A heap that turns its memory over many times between two steps is using what looks idle.
    boolean churning = allocated - allocatedAtLastStep > 8 * step;
    long excess = stats.committedBytes() + size - allowance(churning, threads);
    if (excess > 0 && !gathered) {
      gathered = true; // once for each step, or a trickle of free chunks would cost a trim each
      threadsBeforeGathering = threads;
      trim(false, 0);
      long result = request.attempt(0, ceiling);
      if (result >= 0 || !Admission.needsRoom(result)) {
        return result;
      }
    }
    long purged = excess > 0 ? trim(false, Math.min(excess, size + step) + step) : 0;
    gathered = false;
    threadsBeforeGathering = 0;
    allocatedAtLastStep = allocated;
    ceiling = Math.min(heap.limit(), stats.committedBytes() - purged + size + step);
    return request.attempt(0, heap.limit());
  }

  /**
   * With less than busy threads keep, the heap would gather hundreds of times a second, at twice
   * the cost for each operation. Past 16 threads a core, memory counts for more than that.
   */
  private long allowance(boolean churning, long threads) {
    long stacks = STACKS_OF_A_THREAD * Math.clamp(threads, 2 * cores, 16 * cores);
    return 16 * MIB + peak + (churning ? peak + stacks : peak / 32);
  }

  /**
   * Gives back all that is free, or if {@code aged} all that has been since the last such call.
   * Growing again then has to be earned again. Returns the bytes, or a status.
   */
  public long giveBack(boolean aged) {
    long purged = trim(aged, Long.MAX_VALUE);
    long committed = heap.stats().committedBytes();
    peak = Math.min(peak, committed);
    ceiling = Math.min(ceiling, committed + Math.max(MIN_STEP, committed / 32));
    return purged;
  }

  private long trim(boolean aged, long maxBytes) {
    Events.Trim event = Events.beginTrim();
    long purged = heap.trim(aged, maxBytes);
    if (event != null && purged >= 0) {
      event.finish(name, aged, purged);
    }
    return purged;
  }
}
