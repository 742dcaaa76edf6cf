package dev.tarn.netty.testing;

import static dev.tarn.testing.Threads.inParallel;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Sends random bytes through an echo server on loopback and compares every one. Any Netty 4. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Echo {
  private Echo() {}

  public static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }

  public static InetSocketAddress listen(ServerBootstrap server, Consumer<Channel> setUp) {
    return (InetSocketAddress)
        server
            .childHandler(initializer(setUp))
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel()
            .localAddress();
  }

  /** The two bootstraps have their group, channel and allocator; the two hooks may add TLS. */
  public static void exchange(
      ServerBootstrap server,
      Consumer<Channel> onServer,
      Bootstrap clients,
      Consumer<Channel> onClient)
      throws Exception {
    ChannelHandler echo = new Reflector();
    InetSocketAddress address =
        listen(server, onServer.andThen(each -> each.pipeline().addLast(echo)));
    inParallel(
        3,
        client -> {
          var random = new Random(client);
          byte[] sent = new byte[8 << 20];
          random.nextBytes(sent);
          var received = new Receiver(sent.length);
          Channel channel =
              clients
                  .clone()
                  .handler(initializer(onClient.andThen(each -> each.pipeline().addLast(received))))
                  .connect(address)
                  .sync()
                  .channel();
          for (int done = 0; done < sent.length; ) {
            int length = Math.min(sent.length - done, random.nextInt(1 << random.nextInt(20)));
            channel.write(channel.alloc().buffer().writeBytes(sent, done, length));
            done += length;
            if (done == sent.length || random.nextInt(8) == 0) {
              channel.flush(); // of several buffers at a time, so that writes gather
            }
          }
          assertThat(Arrays.mismatch(received.all.get(60, SECONDS), sent)).isEqualTo(-1);
          channel.close().sync();
        });
  }

  @ChannelHandler.Sharable
  private static final class Reflector extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      assertThat(context.alloc().toString()).startsWith("Tarn");
      context.writeAndFlush(message);
    }
  }

  private static final class Receiver extends SimpleChannelInboundHandler<ByteBuf> {
    final CompletableFuture<byte[]> all = new CompletableFuture<>();
    private final ByteBuffer bytes;

    Receiver(int length) {
      bytes = ByteBuffer.allocate(length);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
      assertThat(context.alloc().toString()).startsWith("Tarn");
      bytes.put(message.nioBuffer());
      if (!bytes.hasRemaining()) {
        all.complete(bytes.array());
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      all.completeExceptionally(cause);
    }
  }
}
