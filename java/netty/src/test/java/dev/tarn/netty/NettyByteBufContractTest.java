package dev.tarn.netty;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import io.netty.buffer.AbstractByteBufTest;
import io.netty.buffer.ByteBuf;

/** Netty's own suite for every ByteBuf, with nothing overridden. */
class NettyByteBufContractTest extends AbstractByteBufTest {
  // Some of Netty's tests never release, so this heap is not checked for live blocks.
  private static final TarnByteBufAllocator ALLOCATOR =
      new TarnByteBufAllocator(NativeHeap.builder().leakTracking(LeakTracking.OFF).build());

  @Override
  protected ByteBuf newBuffer(int capacity, int maxCapacity) {
    // Unlike directBuffer, this gives one of ours for a maximum capacity of 0 too.
    return ALLOCATOR.newDirectBuffer(capacity, maxCapacity);
  }
}
