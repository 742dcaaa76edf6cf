package dev.tarn.netty41;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.NativeHeap;
import dev.tarn.netty.OverloadException;
import dev.tarn.netty.OverloadGuard;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class OverloadGuardTest {
  private final CompletableFuture<Throwable> closedFor = new CompletableFuture<>();

  private class CarelessEcho extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      context.writeAndFlush(message);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      closedFor.complete(cause);
    }
  }

  @Test
  void aSenderIsPausedUntilItReadsAndClosedIfItsRoomIsNeeded() throws Exception {
    var group = new NioEventLoopGroup(1);
    try (var heap = NativeHeap.builder().limit("32m").build();
        var sender = Executors.newSingleThreadExecutor();
        var client = new Socket()) {
      var allocator = new TarnByteBufAllocator(heap);
      var initializer =
          new ChannelInitializer<>() {
            @Override
            protected void initChannel(Channel channel) {
              OverloadGuard.watch(channel);
              channel.pipeline().addLast(new CarelessEcho());
            }
          };
      Channel server =
          new ServerBootstrap()
              .group(group)
              .channel(NioServerSocketChannel.class)
              .childOption(ChannelOption.ALLOCATOR, allocator)
              .childHandler(initializer)
              .bind(InetAddress.getLoopbackAddress(), 0)
              .sync()
              .channel();
      client.connect(server.localAddress());
      sender.submit(
          () -> {
            client.getOutputStream().write(new byte[160 << 20]);
            return null;
          });
      await().atMost(60, SECONDS).until(() -> heap.stats().pauses() > 0);
      client.getInputStream().skipNBytes(64 << 20);
      await().atMost(60, SECONDS).until(() -> heap.stats().liveBytes() > 19 << 20);
      assertThat(closedFor).isNotDone();

      allocator.directBuffer(20 << 20).release();
      assertThat(closedFor.get(60, SECONDS)).isInstanceOf(OverloadException.class);
      group.shutdownGracefully(0, 5, SECONDS).sync();
      heap.assertNoLiveBlocks();
    } finally {
      group.shutdownGracefully(0, 5, SECONDS);
    }
  }
}
