package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** The guard on HTTP/2 streams that share one connection. */
@SuppressWarnings("FutureReturnValueIgnored")
class OverloadStreamsTest extends WithGuardedServer {
  private static final byte[] ZEROS = new byte[4 * MIB];

  @Test
  void stalledStreamsAreResetAndTheirConnectionGoesOn() throws Exception {
    Channel client = serveAndConnect(LargeAnswer::new);
    for (int i = 0; i < 40; i++) {
      request(client, false, 0, true);
    }
    await(() -> heap.stats().closings() >= 25);
    assertThat(request(client, true, 0, true).get(60, SECONDS)).isEqualTo(4 * MIB);
    assertThat(client.isOpen()).isTrue();
    assertThat(causes).isNotEmpty().allMatch(OverloadException.class::isInstance);
    assertThat(heap.stats().failures()).isZero();
  }

  @Test
  void uploadsThatStopHalfwayAreResetAndAWholeOneGetsThrough() throws Exception {
    Channel client = serveAndConnect(Collector::new);
    for (int i = 0; i < 40; i++) {
      request(client, true, 4 * MIB, false);
    }
    await(() -> heap.stats().closings() >= 20);
    assertThat(request(client, true, MIB, true).get(60, SECONDS)).isOne();
    assertThat(heap.stats().pauses()).isPositive();
    assertThat(client.isOpen()).isTrue();
  }

  /** Holds the data of a request until its end, and answers with one byte. */
  private class Collector extends Noting {
    private final List<Http2DataFrame> parts = new ArrayList<>();

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof Http2DataFrame data) {
        parts.add(data);
        if (data.isEndStream()) {
          context.write(new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")));
          context.writeAndFlush(new DefaultHttp2DataFrame(filled(1), true));
        }
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      parts.forEach(Http2DataFrame::release);
    }
  }

  private class LargeAnswer extends Noting {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof Http2HeadersFrame) {
        context.write(new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")));
        context.writeAndFlush(new DefaultHttp2DataFrame(filled(4 * MIB), true));
      }
      ReferenceCountUtil.release(message);
    }
  }

  private Channel serveAndConnect(Supplier<ChannelHandler> application)
      throws InterruptedException {
    Consumer<Channel> stream =
        channel -> {
          OverloadGuard.watch(channel);
          channel.pipeline().addLast(application.get());
        };
    var server = Http2FrameCodecBuilder.forServer().gracefulShutdownTimeoutMillis(0);
    serve(
        false,
        1,
        each ->
            each.pipeline()
                .addLast(server.build(), new Http2MultiplexHandler(initializer(stream))));
    groups.add(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()));
    var codec = Http2FrameCodecBuilder.forClient().gracefulShutdownTimeoutMillis(0).build();
    var streams = new Http2MultiplexHandler(new ChannelInboundHandlerAdapter());
    Channel client =
        new Bootstrap()
            .group(groups.getLast())
            .channel(NioSocketChannel.class)
            .handler(initializer(each -> each.pipeline().addLast(codec, streams)))
            .connect(address)
            .sync()
            .channel();
    client.writeAndFlush(new DefaultHttp2WindowUpdateFrame(1 << 30)).sync();
    return client;
  }

  private static CompletableFuture<Integer> request(
      Channel client, boolean reads, int upload, boolean ends) throws InterruptedException {
    var length = new CompletableFuture<Integer>();
    var counter =
        new ChannelInboundHandlerAdapter() {
          int received;

          @Override
          public void channelRead(ChannelHandlerContext context, Object message) {
            received += message instanceof Http2DataFrame data ? data.content().readableBytes() : 0;
            ReferenceCountUtil.release(message);
          }

          @Override
          public void channelInactive(ChannelHandlerContext context) {
            length.complete(received);
          }
        };
    var headers = new DefaultHttp2Headers().method("POST").scheme("http").path("/");
    Channel stream =
        new Http2StreamChannelBootstrap(client)
            .option(ChannelOption.AUTO_READ, reads)
            .handler(counter)
            .open()
            .sync()
            .getNow();
    stream.write(new DefaultHttp2HeadersFrame(headers));
    stream.writeAndFlush(new DefaultHttp2DataFrame(Unpooled.wrappedBuffer(ZEROS, 0, upload), ends));
    return length;
  }
}
