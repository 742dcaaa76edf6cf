package dev.tarn.bench.overload;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The server behind the gateway and the relay. It runs beside the clients, and has no limit. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes its channel
final class Origin implements AutoCloseable {
  /** Keeps the kernel from taking in megabytes for each stalled client, and hiding the load. */
  static final int SOCKET_BUFFER = 128 << 10;

  /** From an arena, which does not count against a limit on direct memory. */
  private static final ByteBuffer ZEROS = Arena.global().allocate(96 << 20).asByteBuffer();

  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
  final int port =
      serve(
          new ServerBootstrap().group(group),
          each -> each.pipeline().addLast(new Answers(), new ClosesOnError()));

  /** {@return a buffer that takes no memory of its own} */
  static ByteBuf bytes(int count) {
    return Unpooled.wrappedBuffer(ZEROS.slice(0, count));
  }

  /** Starts an HTTP server that aggregates requests, and returns its port. */
  static int serve(ServerBootstrap bootstrap, Consumer<Channel> finish) {
    Channel server =
        bootstrap
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.SO_SNDBUF, SOCKET_BUFFER)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(new HttpServerCodec(), new HttpObjectAggregator(8 << 20));
                    finish.accept(channel);
                  }
                })
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel();
    return ((InetSocketAddress) server.localAddress()).getPort();
  }

  /** {@return the number that ends the path, or the length of a short answer} */
  static int sizeAskedBy(FullHttpRequest request) {
    String last = request.uri().substring(request.uri().lastIndexOf('/') + 1);
    return Character.isDigit(last.charAt(0)) ? Integer.parseInt(last) : 2;
  }

  static FullHttpResponse ok(ByteBuf body) {
    var response = new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
    HttpUtil.setContentLength(response, body.readableBytes());
    return response;
  }

  @Override
  public void close() {
    group.shutdownGracefully(0, 5, TimeUnit.SECONDS).syncUninterruptibly();
  }

  private static final class Answers extends SimpleChannelInboundHandler<FullHttpRequest> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
      context.writeAndFlush(ok(bytes(sizeAskedBy(request))));
    }
  }

  /** Resets are what these cases are about, so they are not logged. */
  static final class ClosesOnError extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      context.close();
    }
  }
}
