package dev.tarn.bench.process;

import dev.tarn.bench.harness.Allocators;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.CertificateBuilder;
import java.io.OutputStream;
import java.net.InetSocketAddress;

/**
 * An HTTP server on loopback that answers {@code /N} with a new buffer of N bytes. It prints its
 * port, and ends when its standard input does.
 */
final class ServerCase {
  private static final byte[] BODY = new byte[1 << 20];

  private ServerCase() {}

  public static void main(String[] args) throws Exception {
    SslContext tls = args[0].equals("https") ? selfSigned() : null;
    Channel listener =
        new ServerBootstrap()
            .group(new MultiThreadIoEventLoopGroup(NioIoHandler.newFactory()))
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, Allocators.named(args[1]))
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    if (tls != null) {
                      channel.pipeline().addLast(tls.newHandler(channel.alloc()));
                    }
                    channel.pipeline().addLast(new HttpServerCodec(), new Responder());
                  }
                })
            .bind("127.0.0.1", 0)
            .sync()
            .channel();
    System.out.println(((InetSocketAddress) listener.localAddress()).getPort());
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }

  /** By BoringSSL, which works on direct buffers; the JDK's TLS would use few. */
  private static SslContext selfSigned() throws Exception {
    var identity = new CertificateBuilder().subject("CN=localhost").setIsCertificateAuthority(true);
    return SslContextBuilder.forServer(identity.buildSelfSigned().toKeyManagerFactory())
        .sslProvider(SslProvider.OPENSSL)
        .build();
  }

  private static final class Responder extends SimpleChannelInboundHandler<Object> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, Object message) {
      if (message instanceof HttpRequest request) {
        int size = Integer.parseInt(request.uri().substring(1));
        ByteBuf body = context.alloc().directBuffer(size).writeBytes(BODY, 0, size);
        var response =
            new DefaultFullHttpResponse(HttpVersion.HTTP_1_1, HttpResponseStatus.OK, body);
        HttpUtil.setContentLength(response, size);
        var _ = context.writeAndFlush(response);
      }
    }

    /** wrk resets its connections when a run ends, and itself reports any earlier failure. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      var _ = context.close();
    }
  }
}
