package dev.tarn.testing;

import dev.tarn.NativeHeap;
import org.junit.jupiter.api.AfterEach;

/**
 * Gives each test a heap, and fails it if a block is still live at the end, or the heap is damaged.
 */
public abstract class WithHeap {
  protected final NativeHeap heap;

  protected WithHeap() {
    this(NativeHeap.builder());
  }

  protected WithHeap(NativeHeap.Builder builder) {
    heap = builder.name("test").build();
  }

  @AfterEach
  final void closeHeap() {
    try (heap) {
      heap.assertNoLiveBlocks();
      heap.validate();
    }
  }
}
