package dev.tarn.cli;

import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.codec.http.HttpServerKeepAliveHandler;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.util.internal.PlatformDependent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** An ordinary Netty HTTP server on loopback. One channel option makes its buffers Tarn's. */
final class DemoServer implements AutoCloseable {
  static final String ROUTES = "GET / (the heap page), /bytes/{n}, /stats, /metrics; POST /echo";

  /** A larger request body is answered with 413. */
  private static final int MAX_BODY = 64 << 20;

  private final EventLoopGroup loops = new MultiThreadIoEventLoopGroup(NioIoHandler.newFactory());
  private final Channel listener;
  private final Burst burst;

  DemoServer(int port, ByteBufAllocator allocator) throws IOException {
    NativeHeap heap = allocator instanceof TarnByteBufAllocator tarn ? tarn.heap() : null;
    long limit = heap != null ? heap.stats().limitBytes() : PlatformDependent.maxDirectMemory();
    burst = new Burst(allocator, limit);
    Monitor monitor = new Monitor(allocator, heap, burst);
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, allocator)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    channel
                        .pipeline()
                        .addLast(
                            new HttpServerCodec(),
                            new HttpServerKeepAliveHandler(),
                            new HttpObjectAggregator(MAX_BODY),
                            new ChunkedWriteHandler(),
                            new DemoHandler(monitor, burst));
                  }
                })
            .bind("127.0.0.1", port)
            .awaitUninterruptibly();
    listener = bound.channel();
    if (!bound.isSuccess()) {
      close();
      throw new IOException(
          "cannot listen on 127.0.0.1:%d (%s); choose another port with --port"
              .formatted(port, bound.cause().getMessage()),
          bound.cause());
    }
  }

  int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  void awaitClose() {
    loops.terminationFuture().awaitUninterruptibly();
  }

  /** Closes every connection, which releases its buffers. */
  @Override
  public void close() {
    loops.shutdownGracefully(50, 5000, TimeUnit.MILLISECONDS).awaitUninterruptibly();
    burst.close();
  }
}
