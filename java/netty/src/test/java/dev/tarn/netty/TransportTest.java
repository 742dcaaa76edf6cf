package dev.tarn.netty;

import static dev.tarn.testing.Threads.inParallel;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.tarn.testing.WithHeap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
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
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.pkitesting.CertificateBuilder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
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

  private static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }

  private InetSocketAddress listen(boolean epoll, Consumer<Channel> setUp) {
    loops =
        new MultiThreadIoEventLoopGroup(
            2, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    return (InetSocketAddress)
        new ServerBootstrap()
            .group(loops)
            .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, allocator)
            .childHandler(initializer(setUp))
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel()
            .localAddress();
  }

  @ParameterizedTest(name = "epoll {0}, TLS {1}")
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void everyByteIsEchoed(boolean epoll, boolean tls) throws Exception {
    var identity =
        new CertificateBuilder()
            .subject("CN=localhost")
            .addSanDnsName("localhost")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    SslContext serverTls = SslContextBuilder.forServer(identity.toKeyManagerFactory()).build();
    SslContext clientTls =
        SslContextBuilder.forClient().trustManager(identity.getCertificate()).build();
    InetSocketAddress address =
        listen(
            epoll,
            channel -> {
              if (tls) {
                channel.pipeline().addLast(serverTls.newHandler(allocator));
              }
              channel
                  .pipeline()
                  .addLast(
                      new ChannelInboundHandlerAdapter() {
                        @Override
                        public void channelRead(ChannelHandlerContext context, Object message) {
                          context.writeAndFlush(message);
                        }
                      });
            });

    inParallel(
        3,
        client -> {
          var random = new Random(client);
          byte[] sent = new byte[8 << 20];
          random.nextBytes(sent);
          var received = new Receiver(sent.length);
          Channel channel =
              new Bootstrap()
                  .group(loops)
                  .channel(epoll ? EpollSocketChannel.class : NioSocketChannel.class)
                  .option(ChannelOption.ALLOCATOR, allocator)
                  .handler(
                      initializer(
                          each -> {
                            if (tls) {
                              each.pipeline()
                                  .addLast(
                                      clientTls.newHandler(
                                          allocator, "localhost", address.getPort()));
                            }
                            each.pipeline().addLast(received);
                          }))
                  .connect(address)
                  .sync()
                  .channel();
          for (int done = 0; done < sent.length; ) {
            int length = Math.min(sent.length - done, random.nextInt(1 << random.nextInt(20)));
            channel.write(allocator.buffer().writeBytes(sent, done, length));
            done += length;
            if (done == sent.length || random.nextInt(8) == 0) {
              channel.flush(); // of several buffers at a time, so that writes gather
            }
          }
          assertThat(Arrays.mismatch(received.all.get(60, SECONDS), sent)).isEqualTo(-1);
          channel.close().sync();
        });
    assertThat(heap.stats().allocations()).isGreaterThan(1000);
  }

  private static final class Receiver extends SimpleChannelInboundHandler<ByteBuf> {
    final CompletableFuture<byte[]> all = new CompletableFuture<>();
    private final ByteBuffer bytes;

    Receiver(int length) {
      bytes = ByteBuffer.allocate(length);
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf message) {
      assertThat(message.alloc()).isInstanceOf(TarnByteBufAllocator.class);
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

  @Test // scenario 11
  void requestsCancelledMidBodyLeaveNothingLive() throws Exception {
    int length = 256 * 1024;
    var served = new AtomicInteger();
    InetSocketAddress address =
        listen(
            false,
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
