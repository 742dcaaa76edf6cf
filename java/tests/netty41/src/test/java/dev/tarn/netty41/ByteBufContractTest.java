package dev.tarn.netty41;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AbstractByteBufTest;
import io.netty.buffer.ByteBuf;
import org.junit.jupiter.api.Test;

/** Netty 4.1's own suite, with the same one test overridden as for 4.2. */
class ByteBufContractTest extends AbstractByteBufTest {
  @Override
  protected ByteBuf newBuffer(int capacity, int maxCapacity) {
    return TarnByteBufAllocator.DEFAULT.directBuffer(capacity, maxCapacity);
  }

  @Test
  @Override
  public void testMaxFastWritableBytes() {
    ByteBuf buffer = newBuffer(150, 500);
    assertThat(buffer.maxFastWritableBytes()).isEqualTo(160);
    buffer.release();
  }
}
