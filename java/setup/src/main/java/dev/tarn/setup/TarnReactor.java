package dev.tarn.setup;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import reactor.netty.Connection;
import reactor.netty.ConnectionObserver;
import reactor.netty.transport.ClientTransport;
import reactor.netty.transport.ServerTransport;

/**
 * Puts reactor-netty's servers and clients on Tarn, HTTP/2 streams included. They are immutable, so
 * use the one that is returned. Where Tarn is off they get Netty's default allocator.
 */
public final class TarnReactor {
  private TarnReactor() {}

  /**
   * {@return the server on {@link Tarn#allocator()}, guarded unless {@code tarn.guard} is false}
   *
   * @param <T> {@code HttpServer} or {@code TcpServer}
   * @param server not yet bound
   */
  public static <T extends ServerTransport<T, ?>> T server(T server) {
    return server(server, Tarn.allocator(), Platform.guardIsOn());
  }

  /**
   * {@return the server on an allocator of your choice}
   *
   * @param <T> {@code HttpServer} or {@code TcpServer}
   * @param server not yet bound
   * @param allocator for its connections and their streams
   * @param guarded whether to put them under the overload guard
   */
  public static <T extends ServerTransport<T, ?>> T server(
      T server, ByteBufAllocator allocator, boolean guarded) {
    return server
        .childOption(ChannelOption.ALLOCATOR, allocator)
        .childObserve(new Preparer(guarded));
  }

  /**
   * {@return the client on {@link Tarn#allocator()}, guarded unless {@code tarn.guard} is false}
   *
   * @param <T> {@code HttpClient} or {@code TcpClient}
   * @param client with any settings
   */
  public static <T extends ClientTransport<T, ?>> T client(T client) {
    return client(client, Tarn.allocator(), Platform.guardIsOn());
  }

  /**
   * {@return the client on an allocator of your choice}
   *
   * @param <T> {@code HttpClient} or {@code TcpClient}
   * @param client with any settings
   * @param allocator for its connections and their streams
   * @param guarded whether to put them under the overload guard
   */
  public static <T extends ClientTransport<T, ?>> T client(
      T client, ByteBufAllocator allocator, boolean guarded) {
    return client.option(ChannelOption.ALLOCATOR, allocator).observe(new Preparer(guarded));
  }

  /** A record, because clients share a connection pool only if their observers are equal. */
  private record Preparer(boolean guarded) implements ConnectionObserver {
    /** A stream's first state differs by side and by protocol, so every state will do. */
    @Override
    public void onStateChange(Connection connection, State state) {
      Channel channel = connection.channel();
      if (channel.isActive() && channel.eventLoop().inEventLoop()) {
        TarnChannels.prepare(channel, guarded);
      }
    }

    /** The inherited method would log the error again and close the connection. */
    @Override
    public void onUncaughtException(Connection connection, Throwable error) {}
  }
}
