package dev.tarn.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.codec.http2.DefaultHttp2ResetFrame;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2Error;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2LocalFlowController;
import io.netty.handler.codec.http2.Http2Stream;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The tap of an HTTP/2 stream. Its frames are slices of buffers that the socket pays for, so each
 * stream answers for a part of those, in proportion to what it has received.
 *
 * <p>A paused stream sends no window update, which stops its peer and no other stream.
 */
final class GuardStream extends GuardTap {
  /** A frame pins the whole buffer that it was read into, so a stream holds more than it got. */
  private static final int MOST_PINNED = 8;

  private final GuardSocket socket;

  /** The data that waits for flow control. The codec reads it piecemeal, which shows progress. */
  private final Queue<ByteBuf> unsent = new ArrayDeque<>(2);

  private long queued;
  private int headAtSample;
  private long received;
  private long holdingAtSample;
  private boolean removed;
  private int windowLent;

  private GuardStream(Channel channel, GuardSocket socket) {
    super(channel, socket.loop);
    this.socket = socket;
    socket.account.shared = true;
  }

  static @Nullable GuardTap of(Channel channel, GuardSocket socket) {
    return channel instanceof Http2StreamChannel && socket.loop.has(socket)
        ? new GuardStream(channel, socket)
        : null;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // it is the promise
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (message instanceof Http2DataFrame data && data.content().isReadable()) {
      int size = data.content().readableBytes();
      unsent.add(data.content());
      queued += size;
      socket.streamsQueued += size;
      promise = promise.unvoid();
      promise.addListener(
          done -> {
            unsent.poll();
            queued -= size;
            socket.streamsQueued -= size;
            wrote = true;
          });
    }
    context.write(message, promise);
  }

  @Override
  long holding() {
    long inbound = Math.max(0, socket.charged() - socket.streamsQueued);
    double kept = Math.min(MOST_PINNED, inbound / (double) Math.max(1, socket.streamsReceived));
    return Math.max((long) (received * kept), queued);
  }

  @Override
  long queued() {
    return queued;
  }

  @Override
  void lookForProgress() {
    ByteBuf first = unsent.peek();
    int head = first == null ? 0 : first.readerIndex();
    wrote |= head != headAtSample;
    headAtSample = head;
    answerFor(holding());
  }

  private void answerFor(long bytes) {
    socket.streamsHolding += bytes - holdingAtSample;
    holdingAtSample = bytes;
  }

  @Override
  void deliver(ChannelHandlerContext context, Object message) {
    if (!removed) {
      // What the socket no longer pays for, this stream cannot be holding.
      long more = Math.min(sizeOf(message), socket.charged() - received);
      received += more;
      socket.streamsReceived += more;
    }
    socket.passOn(context, message);
  }

  @Override
  int sizeOf(Object message) {
    return message instanceof Http2DataFrame data ? data.content().readableBytes() : 0;
  }

  @Override
  boolean mayPause() {
    return !isOver();
  }

  @Override
  boolean isOver() {
    Http2Stream.State state = ((Http2StreamChannel) channel).stream().state();
    return state == Http2Stream.State.CLOSED || !socket.channel.isOpen();
  }

  /**
   * What a paused stream has not taken would use up the connection's window, so that is widened
   * meanwhile. By twice the stream's window, since Netty renews one only when half has been taken.
   */
  @Override
  void blockedChanged(boolean blocked) {
    var codec = socket.channel.pipeline().get(Http2ConnectionHandler.class);
    if (codec == null || !socket.channel.isActive() || blocked == windowLent > 0) {
      return;
    }
    Http2Stream whole = codec.connection().connectionStream();
    Http2LocalFlowController windows = codec.connection().local().flowController();
    int room = Integer.MAX_VALUE - windows.initialWindowSize(whole);
    int change = blocked ? (int) Math.min(2L * windows.initialWindowSize(), room) : -windowLent;
    windowLent += change;
    try {
      windows.incrementWindowSize(whole, change);
    } catch (Http2Exception e) {
      socket.channel.pipeline().fireExceptionCaught(e);
    }
  }

  @Override
  boolean isReading() {
    return false;
  }

  /** Closing alone sends no reset, and drops nothing, once the last frame has been queued. */
  @Override
  void reset() {
    channel
        .unsafe()
        .write(new DefaultHttp2ResetFrame(Http2Error.ENHANCE_YOUR_CALM), channel.newPromise());
    channel.unsafe().close(channel.newPromise());
    socket.channel.flush();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    super.handlerRemoved(context);
    removed = true;
    socket.streamsReceived -= received;
    answerFor(0);
  }
}
