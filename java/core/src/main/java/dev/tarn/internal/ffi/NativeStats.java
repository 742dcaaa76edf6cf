package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.ffi.bindings.tarn_stats;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The figures that the C heap keeps; tarn.h explains them. */
public record NativeStats(
    long allocations,
    long frees,
    long allocatedBytes,
    long liveBytes,
    long committedBytes,
    long metadataBytes,
    long returnedBytes,
    long purges,
    long remoteFrees,
    long orphans,
    long adoptions,
    long takeovers,
    long threads) {

  public static final NativeStats NONE = new NativeStats(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Returns null once the heap is closed and its last block is gone. Takes no lock. */
  public static @Nullable NativeStats read(long heap) {
    if (heap <= 0) {
      return null;
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment stats = tarn_stats.allocate(arena);
      if (tarn_h.tarn_heap_stats(heap, stats) < 0) {
        return null;
      }
      long allocated = tarn_stats.allocated_bytes(stats);
      long committed = tarn_stats.committed_bytes(stats);
      long metadata = tarn_stats.metadata_bytes(stats);
      return new NativeStats(
          tarn_stats.allocations(stats),
          tarn_stats.frees(stats),
          allocated,
          // While threads run, blocks freed during the reading can pass for live.
          Math.clamp(allocated - tarn_stats.freed_bytes(stats), 0, committed - metadata),
          committed,
          metadata,
          tarn_stats.returned_bytes(stats),
          tarn_stats.purges(stats),
          tarn_stats.remote_frees(stats),
          tarn_stats.orphans(stats),
          tarn_stats.adoptions(stats),
          tarn_stats.takeovers(stats),
          tarn_stats.threads(stats));
    }
  }

  public static NativeStats readOrNone(long heap) {
    return Objects.requireNonNullElse(read(heap), NONE);
  }

  /** Adds the figures of a heap that commits under the same limit. */
  public NativeStats plus(NativeStats other) {
    NativeStats budget = other.equals(NONE) ? this : other;
    return new NativeStats(
        allocations + other.allocations,
        frees + other.frees,
        allocatedBytes + other.allocatedBytes,
        Math.min(liveBytes + other.liveBytes, budget.committedBytes - budget.metadataBytes),
        budget.committedBytes,
        budget.metadataBytes,
        budget.returnedBytes,
        budget.purges,
        remoteFrees + other.remoteFrees,
        orphans + other.orphans,
        adoptions + other.adoptions,
        takeovers + other.takeovers,
        Math.max(threads, other.threads));
  }

  /** What these figures become when every block is freed and the heap is gone. */
  public NativeStats ended() {
    long returned = returnedBytes + committedBytes;
    return new NativeStats(
        allocations,
        allocations,
        allocatedBytes,
        0,
        0,
        0,
        returned,
        purges,
        remoteFrees,
        0,
        adoptions,
        takeovers,
        0);
  }
}
