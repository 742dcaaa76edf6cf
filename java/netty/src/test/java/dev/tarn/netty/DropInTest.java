package dev.tarn.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.NativeHeap;
import dev.tarn.testing.Forked;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.ReplayingDecoder;
import io.netty.util.IllegalReferenceCountException;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What programs do with Netty's allocators, beyond its contract suites. */
class DropInTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  @Test
  void aReplayingDecoderCopiesItsFrame() {
    var channel =
        new EmbeddedChannel(
            new ReplayingDecoder<Void>() {
              @Override
              protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
                out.add(allocator.directBuffer(2).writeBytes(in, 2));
              }
            });
    channel.writeInbound(allocator.directBuffer().writeShort(0x6162));
    ByteBuf frame = channel.readInbound();
    assertThat(ByteBufUtil.hexDump(frame)).isEqualTo("6162");
    frame.release();
  }

  @Test
  void everyBuffersAllocatorIsTarns() {
    for (ByteBuf buffer :
        List.of(
            allocator.heapBuffer(8), allocator.directBuffer(8), allocator.compositeHeapBuffer())) {
      ByteBuf copy = buffer.writeLong(1).copy();
      assertThat(List.of(buffer, buffer.slice(), buffer.duplicate(), buffer.asReadOnly(), copy))
          .allSatisfy(each -> assertThat(each.alloc()).isSameAs(allocator));
      List.of(buffer, copy).forEach(ByteBuf::release);
    }
    assertThat(allocator.pinnedHeapMemory()).isZero();
  }

  @Test
  void aHeapBuffersArrayIsReusedOnlyAfterItsRelease() {
    ByteBuf first = allocator.heapBuffer(77_777);
    byte[] array = first.array();
    ByteBuf second = allocator.heapBuffer(77_777);
    assertThat(second.array()).isNotSameAs(array);
    first.release();
    ByteBuf third = allocator.heapBuffer(77_777);
    assertThat(third.array()).isSameAs(array);
    assertThatThrownBy(() -> first.setByte(0, 1))
        .isInstanceOf(IllegalReferenceCountException.class);
    List.of(second, third).forEach(ByteBuf::release);
  }

  @Test
  void streamsAndShortLivedAllocatorsNeedLittleJavaHeap() throws Exception {
    Forked.run(
        () -> {
          for (int i = 0; i < 100; i++) {
            try (NativeHeap own = NativeHeap.builder().build()) {
              new TarnByteBufAllocator(own).heapBuffer(1024).release();
            }
          }
          int size = 64 << 20;
          ByteBuf buffer = TarnByteBufAllocator.DEFAULT.directBuffer(size);
          buffer.getBytes(0, OutputStream.nullOutputStream(), size);
          assertThat(buffer.writeBytes(InputStream.nullInputStream(), size)).isEqualTo(-1);
          assertThat(buffer.writeBytes(new ByteArrayInputStream(new byte[1 << 20]), size))
              .isEqualTo(1 << 20);
        },
        "-Xms32m",
        "-Xmx32m",
        "-Dtarn.limit=128m");
  }

  @Test
  void aThreadThatPollsTheCountSeesTheRelease() throws Exception {
    Forked.run(
        () -> {
          ByteBuf buffer = TarnByteBufAllocator.DEFAULT.directBuffer(8);
          long[] polls = {0};
          Thread waiter =
              Thread.ofPlatform()
                  .start(
                      () -> {
                        while (buffer.refCnt() > 0) {
                          polls[0]++;
                        }
                      });
          waiter.join(500); // for the JIT to compile the loop
          buffer.release();
          waiter.join();
          assertThat(polls[0]).isPositive();
        },
        "-Dio.netty.leakDetection.level=disabled");
  }

  @Test
  void aReleasedBufferRefusesWritesWithNettysChecksOff() throws Exception {
    Forked.run(
        () -> {
          ByteBuf buffer = TarnByteBufAllocator.DEFAULT.directBuffer(64);
          ByteBufUtil.writeUtf8(buffer, "one");
          assertThatThrownBy(() -> buffer.setLong(60, 1))
              .isInstanceOf(IndexOutOfBoundsException.class);
          buffer.release();
          assertThatThrownBy(() -> ByteBufUtil.writeUtf8(buffer, "two"))
              .isInstanceOf(IllegalReferenceCountException.class);
          assertThatThrownBy(() -> buffer.capacity(1000))
              .isInstanceOf(IllegalReferenceCountException.class);
        },
        "-Dio.netty.buffer.checkAccessible=false",
        "-Dio.netty.buffer.checkBounds=false");
  }
}
