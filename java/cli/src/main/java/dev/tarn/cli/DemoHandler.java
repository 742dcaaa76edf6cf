package dev.tarn.cli;

import static io.netty.handler.codec.http.HttpHeaderValues.APPLICATION_JSON;
import static io.netty.handler.codec.http.HttpHeaderValues.APPLICATION_OCTET_STREAM;
import static io.netty.handler.codec.http.HttpHeaderValues.TEXT_PLAIN;
import static io.netty.handler.codec.http.HttpResponseStatus.BAD_REQUEST;
import static io.netty.handler.codec.http.HttpResponseStatus.METHOD_NOT_ALLOWED;
import static io.netty.handler.codec.http.HttpResponseStatus.NOT_FOUND;
import static io.netty.handler.codec.http.HttpResponseStatus.OK;
import static io.netty.handler.codec.http.HttpVersion.HTTP_1_1;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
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

  private final NativeHeap heap;

  DemoHandler(NativeHeap heap) {
    this.heap = heap;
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
    HttpMethod allowed = path.equals("/echo") ? HttpMethod.POST : HttpMethod.GET;
    if (!path.equals("/echo") && !path.equals("/stats") && !path.startsWith(BYTES)) {
      context.writeAndFlush(
          text(context, NOT_FOUND, "Try GET /bytes/{n}, POST /echo or GET /stats"));
    } else if (!request.method().equals(allowed)) {
      FullHttpResponse refusal = text(context, METHOD_NOT_ALLOWED, "Use " + allowed);
      refusal.headers().set(HttpHeaderNames.ALLOW, allowed);
      context.writeAndFlush(refusal);
    } else if (path.equals("/echo")) {
      context.writeAndFlush(whole(OK, APPLICATION_OCTET_STREAM, request.content().retain()));
    } else if (path.equals("/stats")) {
      ByteBuf json = ByteBufUtil.writeUtf8(context.alloc(), stats() + "\n");
      context.writeAndFlush(whole(OK, APPLICATION_JSON, json));
    } else {
      streamBytes(context, path.substring(BYTES.length()));
    }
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

  private String stats() throws IOException {
    HeapStats stats = heap.stats();
    return JSON.std
        .composeString()
        .startObject()
        .put("name", heap.name())
        .put("liveBlocks", stats.liveBlocks())
        .put("liveBytes", stats.liveBytes())
        .put("cachedBytes", stats.cachedBytes())
        .put("metadataBytes", stats.metadataBytes())
        .put("committedBytes", stats.committedBytes())
        .put("limitBytes", stats.limitBytes())
        .put("returnedBytes", stats.returnedBytes())
        .put("allocations", stats.allocations())
        .put("frees", stats.frees())
        .put("failures", stats.failures())
        .put("leaks", stats.leaks())
        .end()
        .finish();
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
