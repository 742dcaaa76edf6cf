package dev.tarn.bench.overload;

import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.http2.Http2StreamFrameToHttpObjectCodec;
import io.netty.util.concurrent.Future;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Makes calls to one server on loopback, and never tries one again. For one thread. */
@SuppressWarnings("FutureReturnValueIgnored") // each failure reaches the call's result
final class Clients implements AutoCloseable {
  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  private final Bootstrap bootstrap;

  /** Healthy and bad streams share these, so closing a whole connection fails healthy calls. */
  private final @Nullable ChannelFuture[] http2 = new ChannelFuture[16];

  private int turn;

  Clients(int port) {
    bootstrap =
        new Bootstrap()
            .group(group)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.SO_RCVBUF, Origin.SOCKET_BUFFER)
            .option(ChannelOption.SO_SNDBUF, Origin.SOCKET_BUFFER)
            .remoteAddress(InetAddress.getLoopbackAddress(), port);
  }

  /** On a new connection. Completing the result from outside hangs up. */
  CompletableFuture<Void> overHttp1(Call call) {
    var result = new CompletableFuture<Void>();
    bootstrap
        .clone()
        .option(ChannelOption.AUTO_READ, false)
        .handler(pipeline(new HttpClientCodec(), new Exchange(call, result)))
        .connect()
        .addListener(connected -> passFailure(connected, result));
    return result;
  }

  /** On a new stream. */
  CompletableFuture<Void> overHttp2(Call call) {
    var result = new CompletableFuture<Void>();
    ChannelFuture connection = nextConnection();
    var codec = new Http2StreamFrameToHttpObjectCodec(false);
    connection.addListener(
        _ ->
            new Http2StreamChannelBootstrap(connection.channel())
                .option(ChannelOption.AUTO_READ, false)
                .handler(pipeline(codec, new Exchange(call, result)))
                .open()
                .addListener(opened -> passFailure(opened, result)));
    return result;
  }

  private ChannelFuture nextConnection() {
    int slot = turn++ % http2.length;
    ChannelFuture connection = http2[slot];
    if (connection == null || (connection.isDone() && !connection.channel().isActive())) {
      var codec = Http2FrameCodecBuilder.forClient().gracefulShutdownTimeoutMillis(0).build();
      var streams = new Http2MultiplexHandler(new ChannelInboundHandlerAdapter());
      ChannelFuture fresh =
          bootstrap.clone().handler(pipeline(codec, streams, new Origin.ClosesOnError())).connect();
      // Stalled streams must not use up the whole connection's window. The task follows the
      // preface.
      fresh.addListener(
          _ ->
              group.execute(
                  () -> fresh.channel().writeAndFlush(new DefaultHttp2WindowUpdateFrame(1 << 30))));
      connection = http2[slot] = fresh.awaitUninterruptibly();
      group.submit(() -> {}).awaitUninterruptibly();
    }
    return connection;
  }

  private static void passFailure(Future<?> step, CompletableFuture<Void> result) {
    if (!step.isSuccess()) {
      result.completeExceptionally(step.cause());
    }
  }

  static ChannelHandler pipeline(ChannelHandler... handlers) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel.pipeline().addLast(handlers);
      }
    };
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
