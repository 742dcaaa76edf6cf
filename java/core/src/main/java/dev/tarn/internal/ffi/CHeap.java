package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_extent;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.ffi.bindings.tarn_stats;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A heap of tarn.h: its user's zone for blocks, and its private zone for the headers of nodes. */
public final class CHeap {
  private final long id;

  /** It names no zone until the first node. */
  private volatile long privateId;

  private volatile NativeStats ended = NativeStats.none();

  /** As of the last {@link #stats}. */
  private volatile long limit;

  private CHeap(long id, long limit) {
    this.id = id;
    this.limit = limit;
  }

  /** Opens one, unless {@link #id} is then a status. It closes when its class loader has gone. */
  public static CHeap open(long limit) {
    return new CHeap(tarn_h.tarn_close_at_unload(tarn_h.tarn_heap_open(limit)), limit);
  }

  /** A heap that a copy of Tarn with the same native library has opened for good. */
  public static CHeap join(long id) {
    CHeap heap = new CHeap(id, 0);
    heap.stats();
    return heap;
  }

  public long limit() {
    return limit;
  }

  /** Returns a status. */
  public long setLimit(long bytes) {
    long status = tarn_h.tarn_heap_set_limit(id, bytes);
    stats();
    return status;
  }

  public long id() {
    return id;
  }

  /** Returns the private zone's id, or a status. */
  public long openPrivateZone() {
    privateId = tarn_h.tarn_heap_open_private(id);
    return tarn_h.tarn_close_at_unload(privateId);
  }

  /** Closes the user's zone. Again, it does nothing. */
  public void close() {
    ended = stats().ended();
    tarn_h.tarn_heap_close(id);
  }

  public void closePrivateZone() {
    tarn_h.tarn_heap_close(privateId);
  }

  /** Takes no lock, and works on a heap that has ended too. */
  public NativeStats stats() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment stats = tarn_stats.allocate(arena);
      if (tarn_h.tarn_heap_stats(id, stats) < 0) {
        return ended;
      }
      if (tarn_stats.limit(stats) != limit) {
        limit = tarn_stats.limit(stats);
      }
      return new NativeStats(stats, false);
    }
  }

  /** Returns the bytes given back, or a status. */
  public long trim(boolean aged, long maxBytes) {
    return tarn_h.tarn_heap_trim(
        id, aged ? tarn_h.TARN_TRIM_AGED() : tarn_h.TARN_TRIM_NOW(), maxBytes);
  }

  public List<ExtentInfo> extents(boolean privateZone) {
    long zone = privateZone ? privateId : id;
    List<ExtentInfo> extents = new ArrayList<>();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment array = MemorySegment.NULL;
      long capacity = 0;
      long length;
      while ((length = tarn_h.tarn_heap_map(zone, array, capacity)) > capacity) {
        capacity = 2 * length;
        array = tarn_extent.allocateArray(capacity, arena);
      }
      if (length == tarn_h.TARN_MAP_FAILED()) {
        throw new OutOfMemoryError("The C library has no memory for a map of the heap");
      }
      for (long index = 0; index < length; index++) {
        MemorySegment each = tarn_extent.asSlice(array, index);
        extents.add(
            new ExtentInfo(
                tarn_extent.region(each),
                tarn_extent.address(each),
                tarn_extent.size(each),
                tarn_extent.committed_bytes(each),
                tarn_extent.block_size(each),
                (int) tarn_extent.blocks(each),
                (int) tarn_extent.live_blocks(each),
                privateZone));
      }
    }
    return extents;
  }

  public void validate() {
    MemorySegment broken = tarn_h.tarn_heap_validate(id);
    if (broken.address() != 0) {
      throw new AssertionError("The native heap is damaged: expected " + broken.getString(0));
    }
  }
}
