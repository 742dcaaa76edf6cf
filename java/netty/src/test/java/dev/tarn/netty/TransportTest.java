package dev.tarn.netty;

import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.testing.Echo;
import dev.tarn.netty.testing.Tls;
import dev.tarn.testing.WithHeap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslProvider;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real traffic on loopback. Each test ends with no live block. */
@SuppressWarnings("FutureReturnValueIgnored")
class TransportTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
  private EventLoopGroup loops;

  @AfterEach
  void stopLoops() {
    loops.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly();
  }

  private ServerBootstrap server(boolean epoll) {
    loops =
        new MultiThreadIoEventLoopGroup(
            2, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    ServerBootstrap server = new ServerBootstrap().group(loops);
    server.childOption(ChannelOption.ALLOCATOR, allocator);
    return server.channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class);
  }

  @ParameterizedTest(name = "epoll {0}, TLS {1}")
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void everyByteIsEchoed(boolean epoll, boolean secure) throws Exception {
    ServerBootstrap server = server(epoll);
    Bootstrap client =
        new Bootstrap()
            .group(loops)
            .channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class);
    client.option(ChannelOption.ALLOCATOR, allocator);
    Tls tls = Tls.by(SslProvider.JDK);
    Echo.exchange(server, secure ? tls::accept : _ -> {}, client, secure ? tls::connect : _ -> {});
    assertThat(heap.stats().allocations()).isGreaterThan(1000);
  }

  @Test // scenario 11
  void requestsCancelledMidBodyLeaveNothingLive() throws Exception {
    int length = 256 * 1024;
    var served = new AtomicInteger();
    InetSocketAddress address =
        Echo.listen(
            server(false),
            channel ->
                channel
                    .pipeline()
                    .addLast(
                        new HttpServerCodec(),
                        new HttpObjectAggregator(length),
                        new SimpleChannelInboundHandler<FullHttpRequest>() {
                          @Override
                          protected void channelRead0(
                              ChannelHandlerContext context, FullHttpRequest request) {
                            served.incrementAndGet();
                            context.writeAndFlush(
                                new DefaultFullHttpResponse(
                                    HttpVersion.HTTP_1_1,
                                    HttpResponseStatus.OK,
                                    request.content().retain()));
                          }

                          @Override
                          public void exceptionCaught(
                              ChannelHandlerContext context, Throwable cause) {
                            context.close();
                          }
                        }));
    byte[] head = ("POST / HTTP/1.1\r\nContent-Length: " + length + "\r\n\r\n").getBytes(UTF_8);
    byte[] request = Arrays.copyOf(head, head.length + length);
    int responseLength = "HTTP/1.1 200 OK\r\n\r\n".length() + length;
    inParallel(
        4,
        client -> {
          for (int connection = 0; connection < 250; connection++) {
            try (var socket = new Socket(address.getAddress(), address.getPort())) {
              socket.setTcpNoDelay(true);
              for (int i = 0; i < 9; i++) {
                socket.getOutputStream().write(request);
                socket.getInputStream().skipNBytes(responseLength);
              }
              socket.getOutputStream().write(request, 0, request.length / 2);
              socket.setSoLinger(client % 2 == 0, 0); // half of them reset the connection
            }
          }
        });
    await().until(() -> heap.stats().liveBlocks() == 0);
    assertThat(served).hasValue(9000);
  }
}
