package dev.tarn.setup;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ServerChannel;
import org.jspecify.annotations.Nullable;

/**
 * Puts Netty's channels on Tarn, and under its overload guard unless {@code tarn.guard} is false.
 * Where Tarn is off they get Netty's default allocator. Any thread may call any method.
 */
public final class TarnChannels {
  private TarnChannels() {}

  /**
   * Puts a server's connections on {@link Tarn#allocator()}. Call it last before {@code bind}: the
   * guard is attached to the child handler, and goes if that is replaced.
   *
   * @param server with its child handler set
   * @return {@code server}
   */
  public static ServerBootstrap install(ServerBootstrap server) {
    return install(server, Tarn.allocator());
  }

  /**
   * Like {@link #install(ServerBootstrap)}, for a heap of your own.
   *
   * @param server with its child handler set
   * @param allocator for its connections
   * @return {@code server}
   */
  public static ServerBootstrap install(ServerBootstrap server, ByteBufAllocator allocator) {
    return server
        .childHandler(inherit(required(server.config().childHandler(), "childHandler")))
        .childOption(ChannelOption.ALLOCATOR, allocator);
  }

  /**
   * Puts a client's or a datagram socket's channels on {@link Tarn#allocator()}. Call it last
   * before {@code connect}: the guard is attached to the handler, and goes if that is replaced.
   *
   * @param client with its handler set
   * @return {@code client}
   */
  public static Bootstrap install(Bootstrap client) {
    return install(client, Tarn.allocator());
  }

  /**
   * Like {@link #install(Bootstrap)}, for a heap of your own.
   *
   * @param client with its handler set
   * @param allocator for its channels
   * @return {@code client}
   */
  public static Bootstrap install(Bootstrap client, ByteBufAllocator allocator) {
    return client
        .handler(inherit(required(client.config().handler(), "handler")))
        .option(ChannelOption.ALLOCATOR, allocator);
  }

  /**
   * Wraps the handlers of HTTP/2 streams, QUIC connections and QUIC streams. Netty gives each such
   * channel its default allocator, whatever the connection has.
   *
   * @param handlers for the channel's pipeline; there may be none
   * @return a sharable handler that gives the channel its parent's allocator, and then adds them
   */
  public static ChannelHandler inherit(ChannelHandler... handlers) {
    ChannelHandler[] own = handlers.clone();
    boolean guarded = Platform.guardIsOn();
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        prepare(channel, guarded);
        channel.pipeline().addLast(own);
      }
    };
  }

  /**
   * Moves a channel that is already open from Netty's default allocator, along with the connection
   * that it is a stream of. A connection that was given another allocator keeps it.
   *
   * @param channel its event loop must be the caller
   * @param allocator for the buffers that it makes from now on
   * @param guarded whether to put it under the overload guard
   */
  public static void adopt(Channel channel, ByteBufAllocator allocator, boolean guarded) {
    Channel connection = channel;
    while (isStream(connection)) {
      connection = connection.parent();
    }
    if (connection.alloc().equals(ByteBufAllocator.DEFAULT)) {
      connection.config().setAllocator(allocator);
    }
    prepare(channel, guarded);
  }

  /** Idempotent. */
  static void prepare(Channel channel, boolean guarded) {
    if (isStream(channel)) {
      prepare(channel.parent(), guarded);
      channel.config().setAllocator(channel.parent().alloc());
    }
    if (guarded) {
      Libraries.Guard.watch(channel);
    }
  }

  private static boolean isStream(Channel channel) {
    return channel.parent() != null && !(channel.parent() instanceof ServerChannel);
  }

  private static ChannelHandler required(@Nullable ChannelHandler handler, String setter) {
    if (handler == null) {
      throw new IllegalStateException(
          "The bootstrap has no handler yet. Call " + setter + "(...) before TarnChannels.install");
    }
    return handler;
  }
}
