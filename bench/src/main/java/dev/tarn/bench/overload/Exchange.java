package dev.tarn.bench.overload;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tarn.bench.overload.Call.Manner;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpContent;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** The client's side of one call, on a connection or an HTTP/2 stream of its own. */
@SuppressWarnings("FutureReturnValueIgnored") // a failed write ends in channelInactive
final class Exchange extends SimpleChannelInboundHandler<HttpObject> {
  private static final long STEADY_NANOS_PER_BYTE = 80;

  private final Call call;
  private final CompletableFuture<Void> result;
  private long started;
  private long received;

  Exchange(Call call, CompletableFuture<Void> result) {
    this.call = call;
    this.result = result;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    started = System.nanoTime();
    result.whenComplete((_, _) -> context.close());
    var method = call.upload() > 0 ? HttpMethod.POST : HttpMethod.GET;
    var request = new DefaultHttpRequest(HttpVersion.HTTP_1_1, method, call.path());
    request.headers().set("host", "localhost").set("content-length", call.upload());
    context.write(request);
    boolean halfway = call.manner() == Manner.HALFWAY;
    if (call.upload() > 0) {
      context.write(new DefaultHttpContent(Origin.bytes(call.upload() / (halfway ? 2 : 1))));
    }
    if (!halfway) {
      context.write(LastHttpContent.EMPTY_LAST_CONTENT);
    }
    context.flush();
    if (call.manner() == Manner.LATE) {
      context.executor().schedule(context::read, 1500, MILLISECONDS);
    } else if (call.manner() != Manner.DEAF) {
      context.read();
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, HttpObject message)
      throws IOException {
    if (message.decoderResult().isFailure()) {
      throw new IOException(message.decoderResult().cause());
    }
    if (message instanceof HttpResponse response && response.status().code() != 200) {
      throw new IOException(response.status().toString());
    }
    if (message instanceof HttpContent content) {
      received += content.content().readableBytes();
    }
    if (message instanceof LastHttpContent) {
      if (call.download() >= 0 && received != call.download()) {
        throw new IOException("the response was cut short");
      }
      result.complete(null);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    if (call.manner() == Manner.STEADY) {
      long due = started + received * STEADY_NANOS_PER_BYTE;
      context.executor().schedule(context::read, due - System.nanoTime(), NANOSECONDS);
    } else if (call.manner() != Manner.DEAF) {
      context.read();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    result.completeExceptionally(cause);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    result.completeExceptionally(new IOException("closed by the server"));
  }
}
