package dev.tarn.frameworks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.netty.testing.Echo;
import dev.tarn.netty.testing.Tls;
import dev.tarn.testing.WithHeap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.netty.handler.ssl.SslProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the default suite leaves out: OpenSSL and io_uring. HTTP/2 is in the other two tests. */
class NettyTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
  private final ServerBootstrap server =
      new ServerBootstrap().childOption(ChannelOption.ALLOCATOR, allocator);
  private final Bootstrap client = new Bootstrap().option(ChannelOption.ALLOCATOR, allocator);
  private EventLoopGroup loops;

  @AfterEach
  void stopLoops() {
    if (loops != null) {
      loops.shutdownGracefully(100, 5000, MILLISECONDS).syncUninterruptibly();
    }
  }

  @Test
  void openSslEchoesEveryByte() throws Exception {
    loops = new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
    Tls tls = Tls.by(SslProvider.OPENSSL);
    Echo.exchange(
        server.group(loops).channel(NioServerSocketChannel.class),
        tls::accept,
        client.group(loops).channel(NioSocketChannel.class),
        tls::connect);
    assertThat(heap.stats().allocations()).isGreaterThan(1000);
  }

  @ParameterizedTest(name = "with a buffer ring: {0}")
  @ValueSource(booleans = {false, true})
  void ioUringEchoesEveryByte(boolean withRing) throws Exception {
    assumeTrue(IoUring.isAvailable(), "the kernel allows io_uring");
    var config = new IoUringIoHandlerConfig();
    if (withRing) {
      assumeTrue(IoUring.isRegisterBufferRingSupported(), "the kernel has buffer rings");
      config.setBufferRingConfig(
          IoUringBufferRingConfig.builder()
              .bufferGroupId((short) 0)
              .bufferRingSize((short) 64)
              .batchSize(32)
              .allocator(new IoUringFixedBufferRingAllocator(allocator, false, 16 * 1024))
              .build());
      server.childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, (short) 0);
    }
    loops = new MultiThreadIoEventLoopGroup(2, IoUringIoHandler.newFactory(config));
    Echo.exchange(
        server.group(loops).channel(IoUringServerSocketChannel.class),
        _ -> {},
        client.group(loops).channel(IoUringSocketChannel.class),
        _ -> {});
    assertThat(heap.stats().allocations()).isGreaterThan(1000);
  }
}
