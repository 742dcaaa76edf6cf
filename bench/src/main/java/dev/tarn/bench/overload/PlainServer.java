package dev.tarn.bench.overload;

import dev.tarn.netty.OverloadGuard;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpRequestEncoder;
import java.io.IOException;
import java.net.InetAddress;

/**
 * A Netty server that takes no care of its memory: it aggregates each request, answers with one
 * buffer, and relays without asking whether the client keeps up.
 */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes its channel
public final class PlainServer extends SimpleChannelInboundHandler<FullHttpRequest> {
  /** Without it the server makes no call of Tarn's, and has Netty's allocator or the agent's. */
  private static final boolean BY_HAND = Boolean.getBoolean("overload.byHand");

  private static final ByteBufAllocator ALLOCATOR =
      BY_HAND ? TarnByteBufAllocator.DEFAULT : ByteBufAllocator.DEFAULT;

  /** About the size of a Spring application's. */
  private static final int SCRAPE = 20_000;

  private PlainServer() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    var bootstrap =
        new ServerBootstrap()
            .group(new MultiThreadIoEventLoopGroup(4, NioIoHandler.newFactory()))
            .childOption(ChannelOption.ALLOCATOR, ALLOCATOR);
    Gauge.report(
        Origin.serve(
            bootstrap,
            channel ->
                guarded(channel)
                    .pipeline()
                    .addLast(new PlainServer(), new Origin.ClosesOnError())));
  }

  private static Channel guarded(Channel channel) {
    if (BY_HAND) {
      OverloadGuard.watch(channel);
    }
    return channel;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request) {
    if (request.uri().startsWith("/relay/")) {
      relay(context.pipeline().firstContext(), request);
    } else {
      int size = request.uri().endsWith("/prometheus") ? SCRAPE : Origin.sizeAskedBy(request);
      ByteBuf body = context.alloc().directBuffer(size).writeBytes(Origin.bytes(size));
      context.writeAndFlush(Origin.ok(body));
    }
  }

  private static void relay(ChannelHandlerContext client, FullHttpRequest request) {
    var forward =
        new DefaultFullHttpRequest(request.protocolVersion(), request.method(), request.uri());
    var copier =
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelActive(ChannelHandlerContext origin) {
            guarded(origin.channel()).writeAndFlush(forward);
          }

          @Override
          public void channelRead(ChannelHandlerContext origin, Object bytes) {
            client.writeAndFlush(bytes);
          }

          @Override
          public void exceptionCaught(ChannelHandlerContext origin, Throwable cause) {
            client.close();
          }
        };
    ChannelFuture origin =
        new Bootstrap()
            .group(client.channel().eventLoop())
            .channel(NioSocketChannel.class)
            .option(ChannelOption.ALLOCATOR, ALLOCATOR)
            .handler(Clients.pipeline(new HttpRequestEncoder(), copier))
            .connect(InetAddress.getLoopbackAddress(), Integer.getInteger("overload.origin"));
    client.channel().closeFuture().addListener(_ -> origin.channel().close());
  }
}
