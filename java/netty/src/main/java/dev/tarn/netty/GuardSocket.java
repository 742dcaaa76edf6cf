package dev.tarn.netty;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundBuffer;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The tap of a socket. It pays for each buffer that it reads, and for each that its handlers make
 * during a read, such as decrypted bytes and aggregates, until these are released.
 */
final class GuardSocket extends GuardTap implements Payer {
  private long chargedHere;
  private final AtomicLong chargedElsewhere = new AtomicLong();
  private long elsewhereAtSample;
  private long queuedAtSample;
  private long headAtSample;
  private boolean autoReadBorrowed;
  private boolean multiplexed;

  /** Sums over its watched streams, which keep them up to date. */
  long streamsReceived;

  long streamsQueued;
  long streamsHolding;

  GuardSocket(Channel channel, GuardLoop loop) {
    super(channel, loop);
  }

  @Override
  public void charge(long bytes) {
    if (loop.isCurrent()) {
      chargedHere += bytes;
      read |= bytes < 0;
    } else {
      chargedElsewhere.addAndGet(bytes);
    }
  }

  long charged() {
    return chargedHere + chargedElsewhere.get();
  }

  /** The larger and not the sum, since a response made during a read is both. */
  @Override
  long holding() {
    return Math.max(charged() - streamsHolding, queued());
  }

  @Override
  long queued() {
    ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
    return queue == null ? 0 : queue.totalPendingWriteBytes();
  }

  @Override
  void lookForProgress() {
    ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
    long head =
        queue == null ? 0 : System.identityHashCode(queue.current()) + queue.currentProgress();
    long queued = queued();
    long elsewhere = chargedElsewhere.get();
    wrote |= head != headAtSample || queued < queuedAtSample;
    read |= elsewhere != elsewhereAtSample;
    headAtSample = head;
    queuedAtSample = queued;
    elsewhereAtSample = elsewhere;
  }

  @Override
  void deliver(ChannelHandlerContext context, Object message) {
    if (message instanceof ByteBuf buffer) {
      TarnByteBuf.chargeTo(buffer, this);
    }
    passOn(context, message);
  }

  /** Fires a read of this socket or one of its streams, and pays for the buffers made meanwhile. */
  void passOn(ChannelHandlerContext context, Object message) {
    GuardSocket outer = loop.reading;
    loop.reading = this;
    try {
      context.fireChannelRead(message);
    } finally {
      loop.reading = outer;
    }
  }

  @Override
  int sizeOf(Object message) {
    return message instanceof ByteBuf buffer ? buffer.readableBytes() : 0;
  }

  /** HTTP/2 must go on reading, or its writes would never get their window updates. */
  @Override
  boolean mayPause() {
    if (!multiplexed) {
      for (Map.Entry<String, ChannelHandler> each : channel.pipeline()) {
        multiplexed |= speaksHttp2(each.getValue().getClass());
      }
    }
    return !multiplexed;
  }

  /** By name, since the codec need not be on the class path. */
  private static boolean speaksHttp2(Class<?> type) {
    return type.getName().endsWith(".Http2ConnectionHandler")
        || (type.getSuperclass() != null && speaksHttp2(type.getSuperclass()));
  }

  @Override
  boolean isReading() {
    return equals(loop.reading);
  }

  @Override
  void interruptReads() {
    if (channel.config().isAutoRead()) {
      autoReadBorrowed = true;
      channel.config().setAutoRead(false);
    }
  }

  @Override
  void restoreReads() {
    if (autoReadBorrowed) {
      autoReadBorrowed = false;
      channel.config().setAutoRead(true);
    }
  }

  /** Past the handlers, since TLS and HTTP/2 would wait to say goodbye to a peer that is deaf. */
  @Override
  void reset() {
    try {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
    } catch (ChannelException alreadyBroken) {
      // Then there is nothing to linger for.
    }
    channel.unsafe().close(channel.newPromise());
  }
}
