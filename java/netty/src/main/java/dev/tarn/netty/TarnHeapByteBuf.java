package dev.tarn.netty;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledHeapByteBuf;
import java.util.concurrent.atomic.LongAdder;

/**
 * A buffer on a Java array. One from a pool of Netty's would name that pool as its {@link #alloc},
 * and direct buffers made from it would escape the limit.
 *
 * <p>Only the first array goes back to the cache, at the last release. No race with a resize can
 * then give an array back twice.
 */
final class TarnHeapByteBuf extends UnpooledHeapByteBuf {
  private final byte[] first;
  private final LongAdder used;

  TarnHeapByteBuf(ByteBufAllocator allocator, LongAdder used, byte[] array, int maxCapacity) {
    super(allocator, array, maxCapacity);
    first = array;
    this.used = used;
    clear();
    used.add(array.length);
  }

  @Override
  protected byte[] allocateArray(int length) {
    byte[] array = super.allocateArray(length);
    used.add(length);
    return array;
  }

  @Override
  protected void freeArray(byte[] array) {
    used.add(-array.length);
  }

  @Override
  protected void deallocate() {
    super.deallocate();
    ArrayCache.give(first);
  }
}
