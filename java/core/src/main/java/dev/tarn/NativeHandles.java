package dev.tarn;

import dev.tarn.bindings.tarn_h;
import java.lang.foreign.MemorySegment;

/** The C heap behind a {@link NativeHeap}, and its private heap for nodes if it has one. */
final class NativeHandles {
  private final long blockHeap;

  /** 0, which names no heap, until the first node. */
  private volatile long nodeHeap;

  NativeHandles(long blockHeap) {
    this.blockHeap = blockHeap;
  }

  long blockHeap() {
    return blockHeap;
  }

  long nodeHeap() {
    return nodeHeap;
  }

  /** Returns the private heap's handle, or a status. */
  long openNodeHeap() {
    long opened = tarn_h.tarn_heap_open_private(blockHeap);
    nodeHeap = Math.max(0, opened);
    return opened;
  }

  /** The figures of both heaps as one. */
  NativeStats total() {
    return NativeStats.readOrNone(blockHeap).plus(NativeStats.readOrNone(nodeHeap));
  }

  boolean isGone() {
    return NativeStats.read(blockHeap) == null && NativeStats.read(nodeHeap) == null;
  }

  void validate() {
    for (long heap : new long[] {blockHeap, nodeHeap}) {
      MemorySegment broken = tarn_h.tarn_heap_validate(heap);
      if (broken.address() != 0) {
        throw new AssertionError("The native heap is damaged: expected " + broken.getString(0));
      }
    }
  }

  /** Returns the bytes given back. */
  long trim(int mode, long maxBytes) {
    long purged = Math.max(0, tarn_h.tarn_heap_trim(blockHeap, mode, maxBytes));
    long rest = Math.max(0, maxBytes - purged);
    return purged + Math.max(0, tarn_h.tarn_heap_trim(nodeHeap, mode, rest));
  }
}
