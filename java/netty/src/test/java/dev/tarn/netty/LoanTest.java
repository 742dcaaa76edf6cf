package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.Buffer;
import dev.tarn.Node;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class LoanTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  @Test
  @SuppressWarnings("FutureReturnValueIgnored")
  void aNodeLivesUntilItsBytesAreWritten() {
    var channel = new EmbeddedChannel();
    try (Node entry = heap.newNode(0, 5)) {
      entry.setBytes(0, "hello".getBytes(UTF_8));
      channel.writeAndFlush(allocator.wrap(entry.borrow()));
    }
    assertThat(heap.stats().liveNodes()).isOne();
    ByteBuf written = channel.readOutbound();
    assertThat(written.toString(UTF_8)).isEqualTo("hello");
    assertThat(written.release()).isTrue();
    assertThat(heap.stats().liveNodes()).isZero();
  }

  @Test
  void aBufferSharesItsBytes() {
    try (Buffer buffer = heap.allocate(8)) {
      ByteBuf wrapped = allocator.wrap(buffer.borrow());
      wrapped.setByte(3, 42);
      assertThat(buffer.getByte(3)).isEqualTo((byte) 42);
      assertThat(wrapped.isDirect() && wrapped.maxWritableBytes() == 0).isTrue();
      wrapped.release();
    }
  }
}
