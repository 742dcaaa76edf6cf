package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** A watched server on loopback, with a heap of 64 MiB. */
@SuppressWarnings("FutureReturnValueIgnored")
abstract class WithGuardedServer {
  static final int MIB = 1 << 20;

  final NativeHeap heap = NativeHeap.builder().name("guarded").limit("64m").build();
  final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
  final List<EventLoopGroup> groups = new ArrayList<>();
  final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  final BlockingQueue<Channel> accepted = new LinkedBlockingQueue<>();
  final Queue<Throwable> causes = new ConcurrentLinkedQueue<>();
  InetSocketAddress address;

  @AfterEach
  void nothingIsLeft() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    groups.forEach(group -> group.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly());
    heap.assertNoLiveBlocks();
    heap.close();
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(30, SECONDS).until(condition);
  }

  static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }

  void serve(boolean epoll, int loops, Consumer<Channel> setUp) {
    var io = epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    groups.add(new MultiThreadIoEventLoopGroup(loops, io));
    var initializer =
        new ChannelInitializer<SocketChannel>() {
          @Override
          protected void initChannel(SocketChannel channel) {
            OverloadGuard.watch(channel);
            setUp.accept(channel);
            accepted.add(channel);
          }
        };
    Channel server =
        new ServerBootstrap()
            .group(groups.getLast())
            .channel(epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, allocator)
            .childOption(ChannelOption.SO_SNDBUF, 64 << 10)
            .childHandler(initializer)
            .bind(InetAddress.getLoopbackAddress(), 0)
            .syncUninterruptibly()
            .channel();
    address = (InetSocketAddress) server.localAddress();
  }

  Socket connect() throws IOException {
    var socket = new Socket(address.getAddress(), address.getPort());
    socket.setSoTimeout(60_000);
    sockets.add(socket);
    return socket;
  }

  Channel connectAndAccept() throws Exception {
    connect();
    return accepted.take();
  }

  static <T> T onLoop(Channel channel, Callable<T> task) {
    return channel.eventLoop().submit(task).syncUninterruptibly().getNow();
  }

  ByteBuf filled(int size) {
    return allocator.directBuffer(size).writerIndex(size);
  }

  /** Notes why its channel was closed. */
  class Noting extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      causes.add(cause);
      context.close();
    }
  }

  /** Holds each message until it is whole, and answers with its checksum's low byte. */
  class Aggregator extends Noting {
    final Queue<ByteBuf> parts = new ConcurrentLinkedQueue<>();
    final CRC32 sum = new CRC32();
    final AtomicLong received = new AtomicLong();
    final long length;
    final boolean autoRead;

    Aggregator(long length, boolean autoRead) {
      this.length = length;
      this.autoRead = autoRead;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      context.channel().config().setAutoRead(autoRead);
      context.read();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      checkAutoRead(context);
      ByteBuf part = (ByteBuf) message;
      parts.add(part);
      sum.update(part.nioBuffer());
      if (received.addAndGet(part.readableBytes()) == length) {
        channelInactive(context);
        context.writeAndFlush(context.alloc().buffer(1).writeByte((int) sum.getValue()));
      }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
      checkAutoRead(context);
      if (!autoRead) {
        context.read();
      }
    }

    void checkAutoRead(ChannelHandlerContext context) {
      assertThat(context.channel().config().isAutoRead()).isEqualTo(autoRead);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      for (ByteBuf part; (part = parts.poll()) != null; ) {
        part.release();
      }
    }
  }
}
