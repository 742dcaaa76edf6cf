package dev.tarn.netty;

import io.netty.buffer.AbstractByteBufTest;
import io.netty.buffer.ByteBuf;

/** Netty's own suite for every ByteBuf, on heap buffers whose arrays are too long. */
class NettyHeapByteBufContractTest extends AbstractByteBufTest {
  @Override
  protected ByteBuf newBuffer(int capacity, int maxCapacity) {
    byte[] array = new byte[Math.clamp(capacity + 100L, 0, maxCapacity)];
    return new TarnHeapByteBuf(
        TarnByteBufAllocator.DEFAULT, new Tally(), array, capacity, maxCapacity);
  }
}
