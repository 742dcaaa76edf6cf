package dev.tarn.netty41;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.netty.testing.Echo;
import dev.tarn.testing.WithHeap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelOption;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.Version;
import org.junit.jupiter.api.Test;

class EchoTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  @Test
  void everyByteIsEchoedOnNetty41() throws Exception {
    assertThat(Version.identify().get("netty-transport").artifactVersion()).startsWith("4.1.");
    var loops = new NioEventLoopGroup(2);
    try {
      Echo.exchange(
          new ServerBootstrap()
              .group(loops)
              .channel(NioServerSocketChannel.class)
              .childOption(ChannelOption.ALLOCATOR, allocator),
          _ -> {},
          new Bootstrap()
              .group(loops)
              .channel(NioSocketChannel.class)
              .option(ChannelOption.ALLOCATOR, allocator),
          _ -> {});
    } finally {
      loops.shutdownGracefully(0, 5, SECONDS).sync();
    }
  }
}
