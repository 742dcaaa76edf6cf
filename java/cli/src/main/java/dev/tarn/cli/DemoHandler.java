package dev.tarn.cli;

import static io.netty.handler.codec.http.HttpHeaderValues.APPLICATION_JSON;
import static io.netty.handler.codec.http.HttpHeaderValues.APPLICATION_OCTET_STREAM;
import static io.netty.handler.codec.http.HttpHeaderValues.TEXT_PLAIN;
import static io.netty.handler.codec.http.HttpResponseStatus.ACCEPTED;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.CONFLICT;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.PrematureChannelClosureException;
import io.netty.handler.codec.http.DefaultFullHttpResponse;
import io.netty.handler.codec.http.DefaultHttpResponse;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.FullHttpResponse;
import io.netty.handler.codec.http.HttpChunkedInput;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.io.IOException;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** The demo's routes. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write closes the channel by itself
final class DemoHandler extends SimpleChannelInboundHandler<FullHttpRequest> {
  private static final String BYTES = "/bytes/";
  private static final Pattern COUNT = Pattern.compile("[0-9]{1,18}");

  private static final String HTML = "text/html; charset=utf-8";
  private static final String PROMETHEUS = "text/plain; version=0.0.4; charset=utf-8";

  private final Monitor monitor;
  private final Burst burst;

  DemoHandler(Monitor monitor, Burst burst) {
    this.monitor = monitor;
    this.burst = burst;
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, FullHttpRequest request)
      throws IOException {
    if (request.decoderResult().isFailure()) {
      FullHttpResponse refusal = text(context, BAD_REQUEST, "That is not a valid HTTP request");
      HttpUtil.setKeepAlive(refusal, false);
      context.writeAndFlush(refusal);
      return;
    }
    String path = new QueryStringDecoder(request.uri()).rawPath();
    HttpMethod allowed =
        path.equals("/echo") || path.equals("/burst") ? HttpMethod.POST : HttpMethod.GET;
    if (!request.method().equals(allowed)) {
      FullHttpResponse refusal = text(context, METHOD_NOT_ALLOWED, "Use " + allowed);
      refusal.headers().set(HttpHeaderNames.ALLOW, allowed);
      context.writeAndFlush(refusal);
    } else if (path.startsWith(BYTES)) {
      streamBytes(context, path.substring(BYTES.length()));
    } else {
      context.writeAndFlush(answer(context, path, request));
    }
  }

  private FullHttpResponse answer(
      ChannelHandlerContext context, String path, FullHttpRequest request) throws IOException {
    return switch (path) {
      case "/echo" -> whole(OK, APPLICATION_OCTET_STREAM, request.content().retain());
      case "/" -> document(context, HTML, monitor.livePage());
      case "/map" -> document(context, HTML, monitor.savedPage());
      case "/stats" -> document(context, APPLICATION_JSON, monitor.stats());
      case "/metrics" -> document(context, PROMETHEUS, monitor.metrics());
      case "/burst" ->
          burst.start()
              ? text(context, ACCEPTED, "A burst has begun.")
              : text(context, CONFLICT, "A burst is under way.");
      default -> text(context, NOT_FOUND, "Try " + DemoServer.ROUTES);
    };
  }

  private static FullHttpResponse document(
      ChannelHandlerContext context, CharSequence type, String body) {
    return whole(OK, type, ByteBufUtil.writeUtf8(context.alloc(), body));
  }

  private static void streamBytes(ChannelHandlerContext context, String count) {
    if (!COUNT.matcher(count).matches()) {
      context.writeAndFlush(
          text(context, BAD_REQUEST, "In /bytes/{n}, n is a whole number of at most 18 digits"));
      return;
    }
    long length = Long.parseLong(count);
    context.write(
        describe(new DefaultHttpResponse(HTTP_1_1, OK), APPLICATION_OCTET_STREAM, length));
    context.writeAndFlush(new HttpChunkedInput(new Alphabet(length)));
  }

  private static FullHttpResponse text(
      ChannelHandlerContext context, HttpResponseStatus status, String message) {
    return whole(status, TEXT_PLAIN, ByteBufUtil.writeUtf8(context.alloc(), message + "\n"));
  }

  private static FullHttpResponse whole(
      HttpResponseStatus status, CharSequence type, ByteBuf body) {
    return describe(
        new DefaultFullHttpResponse(HTTP_1_1, status, body), type, body.readableBytes());
  }

  private static <R extends HttpResponse> R describe(R response, CharSequence type, long length) {
    response.headers().set(HttpHeaderNames.CONTENT_TYPE, type);
    HttpUtil.setContentLength(response, length);
    return response;
  }

  /** A client that does not read its responses gets no more requests read. */
  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    context.channel().config().setAutoRead(context.channel().isWritable());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException || cause instanceof PrematureChannelClosureException)) {
      LoggerFactory.getLogger(DemoHandler.class).warn("Closing a connection: {}", cause.toString());
    }
    context.close();
  }
}
