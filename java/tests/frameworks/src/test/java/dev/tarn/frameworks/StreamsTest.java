package dev.tarn.frameworks;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.micrometer.NettyPoolMetrics;
import dev.tarn.netty.OverloadGuard;
import dev.tarn.netty.testing.Echo;
import dev.tarn.setup.Platform;
import dev.tarn.setup.TarnChannels;
import dev.tarn.testing.Forked;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.handler.codec.quic.InsecureQuicTokenHandler;
import io.netty.handler.codec.quic.QuicChannel;
import io.netty.handler.codec.quic.QuicClientCodecBuilder;
import io.netty.handler.codec.quic.QuicCodecBuilder;
import io.netty.handler.codec.quic.QuicServerCodecBuilder;
import io.netty.handler.codec.quic.QuicSslContextBuilder;
import io.netty.handler.codec.quic.QuicStreamType;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.util.ReferenceCountUtil;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** HTTP/2 and QUIC on plain Netty, whose streams are channels with an allocator of their own. */
@SuppressWarnings("FutureReturnValueIgnored")
class StreamsTest {
  private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
  private static final int SIZE = 1 << 20;

  /** It copies, so that it allocates from the stream's allocator. */
  @ChannelHandler.Sharable
  private static final class Copier extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof Http2HeadersFrame) {
        context.write(new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")));
      } else if (message instanceof Http2DataFrame frame) {
        context.write(
            new DefaultHttp2DataFrame(context.alloc().buffer().writeBytes(frame.content())));
      } else if (message instanceof ByteBuf bytes) {
        context.write(context.alloc().buffer().writeBytes(bytes));
      }
      context.flush();
      ReferenceCountUtil.release(message);
    }
  }

  private static final class Receiver extends ChannelInboundHandlerAdapter {
    private final ByteBuffer received = ByteBuffer.allocate(SIZE);
    private final CompletableFuture<byte[]> all = new CompletableFuture<>();

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      Object content = message instanceof Http2DataFrame frame ? frame.content() : message;
      if (content instanceof ByteBuf bytes) {
        received.put(bytes.nioBuffer());
      }
      ReferenceCountUtil.release(message);
      if (!received.hasRemaining()) {
        all.complete(received.array());
      }
    }

    void expectEchoOn(Channel stream, UnaryOperator<Object> framing) throws Exception {
      byte[] sent = new byte[SIZE];
      new Random(1).nextBytes(sent);
      stream.writeAndFlush(framing.apply(stream.alloc().buffer().writeBytes(sent)));
      assertThat(all.get(60, SECONDS)).isEqualTo(sent);
    }
  }

  private static EventLoopGroup loops() {
    return new MultiThreadIoEventLoopGroup(2, NioIoHandler.newFactory());
  }

  /** Returns what Netty's pools held, which they may give up when their event loops end. */
  private static long echoOverHttp2(Http2MultiplexHandler streams) throws Exception {
    EventLoopGroup loops = loops();
    ServerBootstrap server =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                Echo.initializer(
                    each ->
                        each.pipeline()
                            .addLast(Http2FrameCodecBuilder.forServer().build(), streams)));
    Bootstrap client =
        new Bootstrap()
            .group(loops)
            .channel(NioSocketChannel.class)
            .handler(
                Echo.initializer(
                    each ->
                        each.pipeline()
                            .addLast(Http2FrameCodecBuilder.forClient().build())
                            .addLast(new Http2MultiplexHandler(TarnChannels.inherit()))));
    TarnChannels.install(server);
    TarnChannels.install(client);
    Channel connection =
        client.connect(server.bind(LOOPBACK, 0).sync().channel().localAddress()).sync().channel();
    var handler = new Receiver();
    var opener = new Http2StreamChannelBootstrap(connection).handler(TarnChannels.inherit(handler));
    Channel stream = opener.open().get();
    stream.write(
        new DefaultHttp2HeadersFrame(
            new DefaultHttp2Headers().method("POST").scheme("http").path("/")));
    handler.expectEchoOn(stream, bytes -> new DefaultHttp2DataFrame((ByteBuf) bytes));
    assertThat(List.of(connection, stream))
        .allMatch(each -> OverloadGuard.isWatching(each) == Platform.guardIsOn());
    long held = NettyPoolMetrics.heldBytes();
    loops.shutdownGracefully(0, 5, SECONDS).sync();
    return held;
  }

  @Test
  void http2StreamsAreOnTarn() throws Exception {
    OnlyTarn.serves(
        4L * SIZE,
        () -> {
          var handler = new Copier();
          var streams = new Http2MultiplexHandler(TarnChannels.inherit(handler));
          assertThat(echoOverHttp2(streams)).isZero();
        });
  }

  @Test
  void aPropertyTurnsTheGuardOff() throws Exception {
    Forked.run(
        () -> echoOverHttp2(new Http2MultiplexHandler(TarnChannels.inherit(new Copier()))),
        "-Dtarn.guard=false");
  }

  @Test
  void theGaugeShowsAStreamHandlerThatWasLeftOut() throws Exception {
    Forked.run(
        () -> assertThat(echoOverHttp2(new Http2MultiplexHandler(new Copier()))).isPositive());
  }

  private static <B extends QuicCodecBuilder<B>> B roomy(B codec) {
    return codec
        .maxIdleTimeout(60, SECONDS)
        .initialMaxData(4L * SIZE)
        .initialMaxStreamDataBidirectionalLocal(4L * SIZE)
        .initialMaxStreamDataBidirectionalRemote(4L * SIZE)
        .initialMaxStreamsBidirectional(1);
  }

  private static Channel bind(EventLoopGroup loops, ChannelHandler codec) throws Exception {
    var socket = new Bootstrap().group(loops).channel(NioDatagramChannel.class).handler(codec);
    return TarnChannels.install(socket).bind(LOOPBACK, 0).sync().channel();
  }

  private static void echoOverQuic() throws Exception {
    EventLoopGroup loops = loops();
    var identity =
        new CertificateBuilder()
            .subject("CN=localhost")
            .addSanDnsName("localhost")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    var serverTls =
        QuicSslContextBuilder.forServer(
                identity.getKeyPair().getPrivate(), null, identity.getCertificate())
            .applicationProtocols("echo")
            .build();
    var clientTls =
        QuicSslContextBuilder.forClient()
            .trustManager(identity.getCertificate())
            .applicationProtocols("echo")
            .build();
    var codec =
        roomy(new QuicServerCodecBuilder())
            .sslContext(serverTls)
            .tokenHandler(InsecureQuicTokenHandler.INSTANCE);
    var handler = new Copier();
    codec.handler(TarnChannels.inherit()).streamHandler(TarnChannels.inherit(handler));
    Channel server = bind(loops, codec.build());
    Channel client =
        bind(
            loops,
            roomy(new QuicClientCodecBuilder())
                .sslEngineProvider(each -> clientTls.newEngine(each.alloc(), "localhost", 0))
                .build());
    QuicChannel connection =
        QuicChannel.newBootstrap(client)
            .handler(TarnChannels.inherit())
            .remoteAddress(server.localAddress())
            .connect()
            .get();
    var receiver = new Receiver();
    receiver.expectEchoOn(
        connection.createStream(QuicStreamType.BIDIRECTIONAL, TarnChannels.inherit(receiver)).get(),
        bytes -> bytes);
    assertThat(NettyPoolMetrics.heldBytes()).isZero();
    connection.close().sync();
    loops.shutdownGracefully(0, 5, SECONDS).sync();
  }

  @Test
  void quicConnectionsAndStreamsAreOnTarn() throws Exception {
    OnlyTarn.serves(6L * SIZE, StreamsTest::echoOverQuic);
  }
}
