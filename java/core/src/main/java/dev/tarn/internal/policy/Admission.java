package dev.tarn.internal.policy;

import dev.tarn.internal.ffi.CHeap;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.ffi.bindings.tarn_stats;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a request gets its memory. The C heap commits pages only up to the
 * <em>ceiling</em> that each call passes, and a request that would pass it comes here:
 *
 * <ol>
 *   <li>If no reclaiming could make it fit, it is refused, with no lock taken.
 *   <li>Below the limit, {@link Growth} raises the ceiling.
 *   <li>At the limit, C reclaims and tries it with all other threads held off, so it gets the room
 *       that it made. Threads that waited meanwhile use what is left, or share the refusal.
 *   <li>If nodes may be garbage, they are collected, and it starts once more.
 * </ol>
 */
public final class Admission {
  /** The heap's unreachable nodes. */
  public interface Garbage {
    /** Frees them. Returns false, and at once, if there can be none. */
    boolean collectIfAny();
  }

  /** Reclaiming at the limit purges this much more than it must, for the requests that follow. */
  private static final long SPARE_BYTES = 4 << 20;

  /**
   * A reclaim that ends in a refusal stands for later ones this long, plus a multiple of the time
   * that it took. Each one stops every thread, so this bounds their share of the time.
   */
  private static final long MIN_TRUST_NANOS = 1_000_000;

  private static final long TRUST_PER_NANO = 8;

  /** Less than a small block may need for its neighbours' pages and its metadata. */
  private static final long TRIFLE_BYTES = 16 << 10;

  /** The last request that did not fit after everything was reclaimed. */
  private record Refusal(Request request, long limit, long floorFrees, long trustedUntil) {}

  private final CHeap heap;
  private final Clock clock;
  private final Growth growth;

  private volatile @Nullable Garbage garbage;
  private volatile @Nullable Refusal refusal;

  public Admission(CHeap heap, Clock clock, Growth growth) {
    this.heap = heap;
    this.clock = clock;
    this.growth = growth;
  }

  public static boolean needsRoom(long result) {
    return result == tarn_h.TARN_OVER_CEILING() || result == tarn_h.TARN_MAP_FAILED();
  }

  /** For a first attempt, which comes to {@link #admit} only if it {@link #needsRoom}. */
  public long ceiling() {
    return growth.ceiling();
  }

  /**
   * Returns a size between the two that leaves most of the heap's room alone. A share of the room
   * keeps growth geometric almost up to the limit.
   */
  public long affordable(long size, long wish) {
    if (wish <= TRIFLE_BYTES || wish <= (heap.limit() - growth.ceiling()) / 2) {
      return wish;
    }
    long room = heap.limit() - heap.stats().liveBytes() - size;
    return size + Math.clamp(room / 4, 0, Math.max(0, wish - size));
  }

  public void setGarbage(Garbage nodes) {
    garbage = nodes;
  }

  /** Returns the result of the request's last attempt. Nothing can throw once it has succeeded. */
  public long admit(Request request) {
    long result = admitUncollected(request);
    Garbage nodes = garbage;
    boolean again =
        result < 0
            && needsRoom(result)
            && request.growth <= heap.limit()
            && nodes != null
            && nodes.collectIfAny();
    return again ? admitUncollected(request) : result;
  }

  private long admitUncollected(Request request) {
    return isHopeless(request) ? tarn_h.TARN_OVER_CEILING() : makeRoom(request);
  }

  private synchronized long makeRoom(Request request) {
    long result = request.attempt(0, growth.ceiling()); // the thread before us may have made room
    if (result < 0 && needsRoom(result) && growth.ceiling() < heap.limit()) {
      result = growth.raiseCeilingFor(request);
    }
    if (result >= 0 || !needsRoom(result)) {
      return result;
    }
    return isHopeless(request) ? tarn_h.TARN_OVER_CEILING() : reclaimFor(request);
  }

  private long reclaimFor(Request request) {
    long start = clock.nanos();
    long result = request.attempt(tarn_h.TARN_RECLAIM(), Math.max(0, heap.limit() - SPARE_BYTES));
    if (result < 0 && result == tarn_h.TARN_OVER_CEILING()) {
      long end = clock.nanos();
      NativeStats stats = heap.stats();
      request.judgedBy = stats;
      long floorFrees = tarn_stats.floor_frees(stats.fields());
      refusal =
          new Refusal(
              request,
              stats.limit(),
              floorFrees,
              end + MIN_TRUST_NANOS + TRUST_PER_NANO * (end - start));
    }
    return result;
  }

  /**
   * What is live stays, so a request that is larger than the rest of the limit cannot fit. For
   * smaller ones the <em>floor</em> tells: the heap as the last full reclaim left it. That holds
   * until the next free. For a moment after a refusal it is believed even so, with credit for every
   * byte and block that the heap has lost since.
   */
  private boolean isHopeless(Request request) {
    NativeStats stats = heap.stats();
    request.judgedBy = stats;
    MemorySegment now = stats.fields();
    if (request.growth > heap.limit() - tarn_stats.least_live_bytes(now)) {
      return true;
    }
    Refusal last = refusal;
    long floorFrees = tarn_stats.floor_frees(now);
    if (last == null
        || last.limit != stats.limit()
        || (tarn_stats.all_frees(now) != floorFrees && clock.nanos() - last.trustedUntil >= 0)) {
      return false;
    }
    long perBlock = tarn_stats.most_per_block(now);
    long credit =
        Math.max(0, tarn_stats.floor_live_bytes(now) - tarn_stats.least_live_bytes(now))
            + Math.max(0, tarn_stats.floor_live_blocks(now) - stats.liveBlocks()) * perBlock;
    // A small block may find some of its pages committed for its neighbours.
    long need = request.growth - (request.growth > tarn_h.TARN_MAX_SMALL_SIZE() ? 0 : perBlock);
    return need > heap.limit() - tarn_stats.floor_bytes(now) + credit
        || (credit == 0 && floorFrees == last.floorFrees && request.isSameAs(last.request));
  }
}
