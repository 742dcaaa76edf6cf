package dev.tarn.internal.policy;

import dev.tarn.internal.ffi.CHeap;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_stats;
import java.time.Duration;

/**
 * Gives back what has stayed free for a tick, and tells when a heap has fallen idle. By then every
 * gate is shut, so the heap's next use takes a slow path, and that wakes its chore.
 */
public final class Ageing {
  /** Free pages go back after one to two ticks, so a pulse shorter than one keeps its memory. */
  public static final Duration TICK = Duration.ofSeconds(3);

  /** Marking, purging, and then purging what the purged chunks left. */
  private static final int TICKS_TO_SETTLE = 3;

  /** For a thread that no takeover can get past; it may sleep for good. */
  private static final int MAX_QUIET_TICKS = 20;

  private final CHeap heap;
  private final Growth growth;

  private long activityAtLastTick = -1;
  private long committedAfterLastTick;
  private int quietTicks;

  public Ageing(CHeap heap, Growth growth) {
    this.heap = heap;
    this.growth = growth;
  }

  /** Returns whether another tick may find something to do. It waits for nothing. */
  public boolean tick() {
    NativeStats before = heap.stats();
    long activity =
        tarn_stats.all_allocated_bytes(before.fields()) + tarn_stats.all_frees(before.fields());
    if (activity != activityAtLastTick || before.committedBytes() > committedAfterLastTick) {
      quietTicks = 0;
    }
    activityAtLastTick = activity;
    if (growth.giveBack(true) < 0) {
      return !before.hasEnded(); // another thread has the heap
    }
    NativeStats after = heap.stats();
    committedAfterLastTick = after.committedBytes();
    quietTicks++;
    return quietTicks
        < (tarn_stats.threads(before.fields()) > 0 && quietTicks > 1
            ? MAX_QUIET_TICKS
            : TICKS_TO_SETTLE);
  }
}
