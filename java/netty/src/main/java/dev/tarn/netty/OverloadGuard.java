package dev.tarn.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ServerChannel;
import io.netty.channel.socket.DuplexChannel;
import io.netty.util.AttributeKey;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the connections that fill a heap pay for it, so that the others are still served.
 *
 * {@snippet :
 * protected void initChannel(SocketChannel channel) {
 *   OverloadGuard.watch(channel);
 * }
 * }
 *
 * <p>From 70% of the heap's limit it stops reading for connections that hold more than their share.
 * From 85% it closes those that have stalled, and their handlers get an {@link OverloadException}.
 */
public final class OverloadGuard {
  /** Copies of this class in several loaders may share one Netty. */
  private static final AttributeKey<GuardTap> TAP =
      AttributeKey.valueOf(GuardTap.class, "tap" + System.identityHashCode(GuardTap.class));

  private OverloadGuard() {}

  /**
   * Puts a connection under its heap's guard until it closes. Any thread may call it, at any time
   * and more than once.
   *
   * @param channel a socket whose allocator is Tarn's, or an HTTP/2 stream of a watched socket; any
   *     other channel is left alone
   */
  public static void watch(Channel channel) {
    if (!channel.isOpen()) {
      return;
    }
    if (!channel.isRegistered()) {
      channel.pipeline().addFirst(new WatchOnceRegistered());
    } else if (channel.eventLoop().inEventLoop()) {
      watchOnItsLoop(channel);
    } else {
      channel.eventLoop().execute(() -> watch(channel));
    }
  }

  /**
   * {@return whether the channel has been put under a guard}
   *
   * @param channel any channel
   */
  public static boolean isWatching(Channel channel) {
    return tapOf(channel) != null;
  }

  private static @Nullable GuardTap tapOf(Channel channel) {
    return channel.hasAttr(TAP) ? channel.attr(TAP).get() : null;
  }

  private static void watchOnItsLoop(Channel channel) {
    GuardTap tap = isWatching(channel) ? null : newTap(channel);
    if (tap != null) {
      channel.attr(TAP).set(tap);
      tap.begin();
    }
  }

  private static @Nullable GuardTap newTap(Channel channel) {
    Channel parent = channel.parent();
    if (parent != null && !(parent instanceof ServerChannel)) {
      return tapOf(parent) instanceof GuardSocket socket ? GuardStream.of(channel, socket) : null;
    }
    Object allocator =
        channel.alloc() instanceof Supplier<?> patched ? patched.get() : channel.alloc();
    return channel instanceof DuplexChannel && allocator instanceof TarnByteBufAllocator tarn
        ? new GuardSocket(channel, Guard.of(tarn).loopOf(channel))
        : null;
  }

  private static final class WatchOnceRegistered extends ChannelInitializer<Channel> {
    @Override
    protected void initChannel(Channel channel) {
      watchOnItsLoop(channel);
    }
  }
}
