package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.util.ReferenceCountUtil;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The guard's handler, first in one channel's pipeline. Only the channel's loop calls it.
 *
 * <p>It pauses a channel by keeping requests to read from the transport, and passes one on when it
 * resumes, so {@code autoRead} stays the application's. A pause begins at a read. Until then the
 * channel is still listening, and its silence is its peer's own.
 */
abstract class GuardTap extends ChannelDuplexHandler {
  static final String NAME = "tarn-overload-guard";

  /** No request waits longer at the gate. */
  static final long LONGEST_DELAY = SECONDS.toNanos(2);

  /** Pauses that follow each other more closely are reported as one. */
  private static final long EPISODE = SECONDS.toNanos(1);

  final Channel channel;
  final GuardLoop loop;
  final GuardAccount account = new GuardAccount();

  /** Progress since the last sample. */
  boolean wrote;

  boolean read;

  private @Nullable ChannelHandlerContext context;
  private boolean blocked;
  private long blockedAt;
  private boolean everPaused;
  private boolean readAskedFor;
  private int lastReadSize;
  private boolean closed;

  /** What arrived while the gate was shut: one read of a socket, or what a stream had in hand. */
  private @Nullable Queue<Object> delayed;

  GuardTap(Channel channel, GuardLoop loop) {
    this.channel = channel;
    this.loop = loop;
  }

  /** {@return the bytes that this channel answers for} */
  abstract long holding();

  /** {@return the bytes of its queued writes} */
  abstract long queued();

  /** Sets {@link #wrote} and {@link #read} if there was progress that no event told of. */
  abstract void lookForProgress();

  /** Counts a message as held, and passes it on. */
  abstract void deliver(ChannelHandlerContext context, Object message);

  abstract int sizeOf(Object message);

  abstract boolean mayPause();

  /** Whether nothing more can arrive. A stream closes only once its last frames have been read. */
  boolean isOver() {
    return false;
  }

  /** Whether the stack is inside a read of this channel. */
  abstract boolean isReading();

  /** Closes at once, and drops the queued writes. */
  abstract void reset();

  /** Ends the transport's current run of reads, if it would go on unasked. */
  void interruptReads() {}

  /** Undoes {@link #interruptReads} before any other handler can notice. */
  void restoreReads() {}

  /** Called as the tap begins and ceases to keep requests to read from the channel. */
  void blockedChanged(boolean blocked) {}

  final void begin() {
    loop.add(this);
    channel
        .closeFuture()
        .addListener(
            done -> {
              // An armed one counts until its handlers have released what they hold.
              if (context == null) {
                leave();
              }
            });
  }

  final void arm() {
    if (context == null && channel.isOpen() && channel.isRegistered()) {
      if (channel.eventLoop().inEventLoop() && channel.pipeline().get(NAME) == null) {
        channel.pipeline().addFirst(NAME, this);
      }
    }
  }

  private void leave() {
    if (loop.isCurrent()) {
      loop.remove(this);
    } else {
      loop.onLoop(() -> loop.remove(this));
    }
  }

  final void sample(long elapsed) {
    if (context == null) {
      return;
    }
    lookForProgress();
    boolean waiting = blocked && (delayed != null || wantsToRead());
    account.observe(elapsed, holding(), queued(), wrote, read, waiting);
    wrote = read = false;
  }

  private boolean wantsToRead() {
    return readAskedFor || channel.config().isAutoRead();
  }

  private boolean exceeds(long share, long more) {
    return share != Long.MAX_VALUE && !account.pass && holding() + more > share;
  }

  /** Only a small read by one who holds nothing can be a new request with a large answer. */
  private boolean isNewRequest(Object message) {
    return sizeOf(message) <= OverloadPolicy.SMALL && holding() == 0 && mayPause();
  }

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    restoreReads();
    read = true;
    lastReadSize = sizeOf(message);
    loop.betweenReads();
    OverloadPolicy policy = loop.guard.policy;
    if (closed) {
      ReferenceCountUtil.release(message);
      return;
    }
    if (delayed != null) {
      delayed.add(message);
    } else if (policy.gateShut && isNewRequest(message)) {
      delayed = new ArrayDeque<>(2);
      delayed.add(message);
      block();
    } else {
      // Before the handlers run, since they may ask for the next read.
      if (!blocked && exceeds(policy.share, lastReadSize) && mayPause()) {
        pause();
      }
      deliver(context, message);
    }
    if (blocked) {
      interruptReads();
    }
  }

  private void pause() {
    long before = blockedAt;
    block();
    if (!everPaused || blockedAt - before > EPISODE) {
      everPaused = true;
      loop.guard.heap.overload().paused(channel.toString(), holding() + lastReadSize);
    }
  }

  private void block() {
    blocked = true;
    blockedAt = System.nanoTime();
    loop.block(this);
    blockedChanged(true);
  }

  @Override
  public final void channelReadComplete(ChannelHandlerContext context) {
    restoreReads();
    if (delayed == null) {
      context.fireChannelReadComplete();
    }
    // Most who were over the share have passed their bytes on by now, and need not await a tick.
    if (blocked && delayed == null && !loop.guard.policy.nearlyFull && mayResume()) {
      resume();
    }
  }

  @Override
  public final void read(ChannelHandlerContext context) {
    if (blocked) {
      // As in Netty, a read under autoRead lapses if autoRead is turned off.
      readAskedFor = !channel.config().isAutoRead();
    } else {
      context.read();
    }
  }

  final boolean mayResume() {
    OverloadPolicy policy = loop.guard.policy;
    if (isOver()) {
      return blocked;
    }
    if (delayed != null) {
      return !policy.gateShut || System.nanoTime() - blockedAt >= LONGEST_DELAY;
    }
    return blocked && !exceeds(policy.share, 0);
  }

  /** {@return about how much it will now read} */
  final int resume() {
    if (context != null) {
      deliverDelayed(context);
      boolean wanted = blocked && wantsToRead();
      blocked = readAskedFor = false;
      loop.unblock(this);
      blockedChanged(false);
      if (wanted && channel.isOpen()) {
        context.read();
      }
      loop.betweenReads();
    }
    return lastReadSize;
  }

  private void deliverDelayed(ChannelHandlerContext context) {
    Queue<Object> messages = delayed;
    if (messages != null) {
      restoreReads();
      for (Object message; (message = messages.poll()) != null; ) {
        if (closed) {
          ReferenceCountUtil.release(message);
        } else {
          deliver(context, message);
        }
      }
      delayed = null;
      context.fireChannelReadComplete();
    }
  }

  /** Carries out the policy's verdict. */
  final void close() {
    String reason = account.verdict;
    if (closed || reason == null || !channel.isOpen()) {
      return;
    }
    closed = true;
    long bytes = holding();
    loop.guard.heap.overload().closed(channel.toString(), bytes, reason);
    var cause = new OverloadException(loop.guard.heap.name(), bytes, reason);
    ChannelOutboundBuffer queue = channel.unsafe().outboundBuffer();
    // In a task, as this may be inside an allocation. It comes before that of channelInactive.
    loop.onLoop(() -> channel.pipeline().fireExceptionCaught(cause));
    reset();
    if (queue != null) {
      loop.onLoop(() -> drain(queue, cause));
    }
  }

  /** A write that was copying its message when the channel closed still adds it to the queue. */
  private static void drain(ChannelOutboundBuffer queue, Throwable cause) {
    queue.addFlush();
    while (!queue.isEmpty()) {
      queue.remove(cause);
    }
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    restoreReads();
    deliverDelayed(context);
    context.fireUserEventTriggered(event);
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) {
    deliverDelayed(context);
    if (account.shared) {
      loop.resumeThoseThatAreOver(); // a loop that is shutting down has no next tick
    }
    context.fireChannelInactive();
  }

  /** A channel that moves to another loop is no longer this one's to guard. */
  @Override
  public final void channelUnregistered(ChannelHandlerContext context) {
    context.fireChannelUnregistered();
    if (channel.isOpen() && !context.isRemoved()) {
      context.pipeline().remove(this);
    }
  }

  @Override
  public final void handlerAdded(ChannelHandlerContext context) {
    this.context = context;
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (blocked) {
      restoreReads();
      resume();
    }
    leave();
  }
}
