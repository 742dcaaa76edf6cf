package dev.tarn.agent;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Code that the tests load beside each copy of Netty. */
public final class Application {
  private Application() {}

  /** Takes a buffer of 1 MiB, and returns what releases it. */
  public static final class Allocate implements Callable<AutoCloseable> {
    @Override
    public AutoCloseable call() {
      ByteBuf buffer = PooledByteBufAllocator.DEFAULT.directBuffer(1 << 20).writeLong(7);
      return () -> {
        if (buffer.readLong() != 7 || !buffer.release()) {
          throw new AssertionError(buffer);
        }
      };
    }
  }

  /**
   * Sends a byte over loopback, and says whether the guard watches the channel that it arrives on.
   */
  @ChannelHandler.Sharable
  public static final class Connect extends ChannelInboundHandlerAdapter
      implements Callable<Boolean> {
    private final CompletableFuture<Boolean> watched = new CompletableFuture<>();

    @Override
    @SuppressWarnings("deprecation") // Netty 4.1 has no other way
    public Boolean call() throws Exception {
      var loops = new NioEventLoopGroup(1);
      try {
        var server = new ServerBootstrap().group(loops).channel(NioServerSocketChannel.class);
        Channel listener =
            server.childHandler(this).bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        var client = new Bootstrap().group(loops).channel(NioSocketChannel.class).handler(this);
        Channel channel = client.connect(listener.localAddress()).sync().channel();
        channel.writeAndFlush(channel.alloc().directBuffer().writeByte(1)).sync();
        return watched.get(1, TimeUnit.MINUTES);
      } finally {
        loops.shutdownGracefully(0, 1, TimeUnit.MINUTES).sync();
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      watched.completeExceptionally(cause);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
      ((ByteBuf) message).release();
      ClassLoader adapter = ((Supplier<?>) context.alloc()).get().getClass().getClassLoader();
      Class<?> guard = adapter.loadClass("dev.tarn.netty.OverloadGuard");
      try {
        Method isWatching = guard.getMethod("isWatching", Channel.class);
        watched.complete((Boolean) isWatching.invoke(null, context.channel()));
      } catch (NoSuchMethodException linkedToAnotherTransport) {
        watched.complete(false);
      }
    }
  }
}
