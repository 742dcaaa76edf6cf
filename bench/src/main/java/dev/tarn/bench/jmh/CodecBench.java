package dev.tarn.bench.jmh;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.netty.OverloadGuard;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequestDecoder;
import io.netty.handler.codec.http.HttpRequestEncoder;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.websocketx.BinaryWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameEncoder;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2ChannelDuplexHandler;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2FrameStream;
import io.netty.util.ReferenceCountUtil;
import java.util.List;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * One operation sends a message through one of Netty's encoders, copies the bytes into a new buffer
 * as a socket read would, and decodes them.
 */
@State(Scope.Thread)
public class CodecBench {
  static final List<String> CODECS = List.of("frames", "WebSocket", "HTTP", "HTTP2");

  @Param("tarn")
  public String contender;

  @Param("frames")
  public String codec;

  @Param("300")
  public int size;

  private final Sink sink = new Sink();
  private ByteBufAllocator allocator;
  private EmbeddedChannel sender;
  private EmbeddedChannel receiver;
  private Function<ByteBuf, Object> message;
  byte[] payload;
  private long sent;

  @Setup
  public void setUp() throws Exception {
    setUp(Allocators.named(contender));
    guard();
  }

  /** It leaves the channels of Netty's allocators alone. */
  void guard() {
    OverloadGuard.watch(sender);
    OverloadGuard.watch(receiver);
  }

  final void setUp(ByteBufAllocator allocator) throws Exception {
    this.allocator = allocator;
    payload = new byte[size];
    List<ChannelHandler> ends = encoderAndDecoder();
    sender = channel(ends.getFirst());
    receiver = channel(ends.getLast(), sink);
    message =
        switch (codec) {
          case "frames" -> body -> body;
          case "WebSocket" -> BinaryWebSocketFrame::new;
          case "HTTP" -> CodecBench::post;
          default -> openStream(sender);
        };
  }

  private List<ChannelHandler> encoderAndDecoder() {
    return switch (codec) {
      case "frames" ->
          List.of(
              new LengthFieldPrepender(4), new LengthFieldBasedFrameDecoder(1 << 20, 0, 4, 0, 4));
      case "WebSocket" ->
          List.of(
              new WebSocket13FrameEncoder(true), new WebSocket13FrameDecoder(true, false, 1 << 20));
      case "HTTP" -> List.of(new HttpRequestEncoder(), new HttpRequestDecoder());
      default ->
          List.of(
              Http2FrameCodecBuilder.forClient().build(),
              Http2FrameCodecBuilder.forServer().build());
    };
  }

  private static Object post(ByteBuf body) {
    var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, "/items", body);
    request.headers().set("host", "example.org").set("content-type", "application/octet-stream");
    HttpUtil.setContentLength(request, body.readableBytes());
    return request;
  }

  private static Function<ByteBuf, Object> openStream(EmbeddedChannel sender) {
    var streams = new Http2ChannelDuplexHandler() {};
    sender.pipeline().addLast(streams, new Sink());
    Http2FrameStream stream = streams.newStream();
    var headers = new DefaultHttp2Headers().method("POST").scheme("http").path("/items");
    sender.writeOutbound(new DefaultHttp2HeadersFrame(headers).stream(stream));
    return body -> new DefaultHttp2DataFrame(body).stream(stream);
  }

  private EmbeddedChannel channel(ChannelHandler... handlers) throws Exception {
    var channel = new EmbeddedSocket(handlers);
    channel.config().setAllocator(allocator);
    channel.register();
    return channel;
  }

  @Benchmark
  public void send() {
    sender.writeOutbound(message.apply(allocator.directBuffer(size).writeBytes(payload)));
    sent++;
    carry(sender, receiver);
    carry(receiver, sender);
  }

  private void carry(EmbeddedChannel from, EmbeddedChannel to) {
    int length = 0;
    for (Object each : from.outboundMessages()) {
      length += ((ByteBuf) each).readableBytes();
    }
    if (length > 0) {
      ByteBuf read = allocator.directBuffer(length);
      while (from.readOutbound() instanceof ByteBuf written) {
        read.writeBytes(written);
        written.release();
      }
      to.writeInbound(read);
    }
  }

  @TearDown
  public void checkDelivery() {
    if (sink.messages < sent) {
      throw new IllegalStateException(sink.messages + " of " + sent + " messages arrived");
    }
  }

  private static final class Sink extends ChannelInboundHandlerAdapter {
    long messages;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // a void promise fails into the pipeline
    public void channelRead(ChannelHandlerContext context, Object message) {
      messages++;
      if (message instanceof Http2DataFrame data) {
        int bytes = data.initialFlowControlledBytes();
        context.writeAndFlush(
            new DefaultHttp2WindowUpdateFrame(bytes).stream(data.stream()), context.voidPromise());
      }
      ReferenceCountUtil.release(message);
    }
  }
}
