package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_extent;
import dev.tarn.internal.ffi.bindings.tarn_h;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** The C heap behind a {@link NativeHeap}, and its private heap for nodes if it has one. */
public final class NativeHandles {
  private final long blockHeap;

  /** 0, which names no heap, until the first node. */
  private volatile long nodeHeap;

  public NativeHandles(long blockHeap) {
    this.blockHeap = blockHeap;
  }

  public long blockHeap() {
    return blockHeap;
  }

  public long nodeHeap() {
    return nodeHeap;
  }

  /** Returns the private heap's handle, or a status. */
  public long openNodeHeap() {
    long opened = tarn_h.tarn_heap_open_private(blockHeap);
    nodeHeap = Math.max(0, opened);
    return opened;
  }

  /** The figures of both heaps as one. */
  public NativeStats total() {
    return NativeStats.readOrNone(blockHeap).plus(NativeStats.readOrNone(nodeHeap));
  }

  public boolean isGone() {
    return NativeStats.read(blockHeap) == null && NativeStats.read(nodeHeap) == null;
  }

  public List<ExtentInfo> extents() {
    List<ExtentInfo> extents = new ArrayList<>();
    addExtents(blockHeap, false, extents);
    addExtents(nodeHeap, true, extents);
    return extents;
  }

  private static void addExtents(long heap, boolean nodeHeaders, List<ExtentInfo> extents) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment array = MemorySegment.NULL;
      long capacity = 0;
      long length;
      while ((length = tarn_h.tarn_heap_map(heap, array, capacity)) > capacity) {
        capacity = 2 * length;
        array = tarn_extent.allocateArray(capacity, arena);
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
                nodeHeaders));
      }
    }
  }

  public void validate() {
    for (long heap : new long[] {blockHeap, nodeHeap}) {
      MemorySegment broken = tarn_h.tarn_heap_validate(heap);
      if (broken.address() != 0) {
        throw new AssertionError("The native heap is damaged: expected " + broken.getString(0));
      }
    }
  }

  /** Returns the bytes given back. */
  public long trim(int mode, long maxBytes) {
    long purged = Math.max(0, tarn_h.tarn_heap_trim(blockHeap, mode, maxBytes));
    long rest = Math.max(0, maxBytes - purged);
    return purged + Math.max(0, tarn_h.tarn_heap_trim(nodeHeap, mode, rest));
  }
}
