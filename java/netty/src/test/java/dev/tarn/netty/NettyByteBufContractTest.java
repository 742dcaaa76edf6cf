package dev.tarn.netty;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import io.netty.buffer.AbstractByteBufTest;
import io.netty.buffer.ByteBuf;
import org.junit.jupiter.api.Test;

/** Netty's own suite for every ByteBuf, with one test overridden. */
class NettyByteBufContractTest extends AbstractByteBufTest {
  // Some of Netty's tests never release, so this heap is not checked for live blocks.
  private static final TarnByteBufAllocator ALLOCATOR =
      new TarnByteBufAllocator(NativeHeap.builder().leakTracking(LeakTracking.OFF).build());

  @Override
  protected ByteBuf newBuffer(int capacity, int maxCapacity) {
    // Unlike directBuffer, this gives one of ours for a maximum capacity of 0 too.
    return ALLOCATOR.newDirectBuffer(capacity, maxCapacity);
  }

  /**
   * The original asserts Netty's default implementation, which has no slack. The suites of Netty's
   * own pooled buffers override it too.
   */
  @Test
  @Override
  public void testMaxFastWritableBytes() {
    ByteBuf buffer = newBuffer(150, 500).writerIndex(100);
    assertThat(buffer.writableBytes()).isEqualTo(50);
    assertThat(buffer.maxWritableBytes()).isEqualTo(400);
    assertThat(buffer.maxFastWritableBytes()).isEqualTo(60); // in a block of 160
    buffer.release();
  }
}
