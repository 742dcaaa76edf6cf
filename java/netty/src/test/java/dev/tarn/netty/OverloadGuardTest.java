package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.codec.http2.DefaultHttp2DataFrame;
import io.netty.handler.codec.http2.DefaultHttp2Headers;
import io.netty.handler.codec.http2.DefaultHttp2HeadersFrame;
import io.netty.handler.codec.http2.DefaultHttp2WindowUpdateFrame;
import io.netty.handler.codec.http2.Http2DataFrame;
import io.netty.handler.codec.http2.Http2FrameCodecBuilder;
import io.netty.handler.codec.http2.Http2HeadersFrame;
import io.netty.handler.codec.http2.Http2MultiplexHandler;
import io.netty.handler.codec.http2.Http2StreamChannelBootstrap;
import io.netty.util.ReferenceCountUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guard on real sockets. Its decisions are tested in {@link OverloadPolicyTest}. */
@SuppressWarnings("FutureReturnValueIgnored")
class OverloadGuardTest {
  private static final int MIB = 1 << 20;

  private final NativeHeap heap = NativeHeap.builder().name("guarded").limit("64m").build();
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
  private final List<EventLoopGroup> groups = new ArrayList<>();
  private final Queue<Socket> sockets = new ConcurrentLinkedQueue<>();
  private final BlockingQueue<Channel> accepted = new LinkedBlockingQueue<>();
  private final Queue<Throwable> causes = new ConcurrentLinkedQueue<>();
  private InetSocketAddress address;

  @AfterEach
  void nothingIsLeft() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
    groups.forEach(group -> group.shutdownGracefully(0, 5, SECONDS).syncUninterruptibly());
    heap.assertNoLiveBlocks();
    heap.close();
  }

  private static void await(Callable<Boolean> condition) {
    Awaitility.await().pollInterval(Duration.ofMillis(5)).atMost(60, SECONDS).until(condition);
  }

  private static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }

  private void serve(boolean epoll, int loops, Consumer<Channel> setUp) {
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

  private Socket connect() throws IOException {
    var socket = new Socket(address.getAddress(), address.getPort());
    socket.setSoTimeout(60_000);
    sockets.add(socket);
    return socket;
  }

  private Channel connectAndAccept() throws Exception {
    connect();
    return accepted.take();
  }

  private static <T> T onLoop(Channel channel, Callable<T> task) {
    return channel.eventLoop().submit(task).syncUninterruptibly().getNow();
  }

  private ByteBuf filled(int size) {
    return allocator.directBuffer(size).writerIndex(size);
  }

  /** Notes why its channel was closed. */
  private class Noting extends ChannelInboundHandlerAdapter {
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      causes.add(cause);
      context.close();
    }
  }

  /** Holds each message until it is whole, and answers with its checksum's low byte. */
  private class Aggregator extends Noting {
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

  @Test
  void itEntersThePipelineOnlyOnceTheHeapIsInUse() throws Exception {
    serve(false, 1, OverloadGuard::watch);
    Channel channel = connectAndAccept();
    assertThat(OverloadGuard.isWatching(channel)).isTrue();
    assertThat(onLoop(channel, () -> channel.pipeline().get(GuardTap.NAME))).isNull();
    ByteBuf large = onLoop(channel, () -> filled(8 * MIB));
    onLoop(channel, () -> filled(2 * MIB).release());
    await(() -> channel.pipeline().first() instanceof GuardTap);
    large.release();
  }

  @Test
  void otherChannelsAreLeftAlone() throws Exception {
    var embedded = new EmbeddedChannel();
    embedded.config().setAllocator(allocator);
    OverloadGuard.watch(embedded);
    assertThat(OverloadGuard.isWatching(embedded)).isFalse();

    groups.add(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()));
    for (var each : List.of(allocator, UnpooledByteBufAllocator.DEFAULT)) {
      var early = new NioSocketChannel();
      early.config().setAllocator(each);
      OverloadGuard.watch(early);
      groups.getFirst().register(early).sync();
      assertThat(OverloadGuard.isWatching(early)).isEqualTo(each.equals(allocator));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void messagesThatTogetherExceedTheLimitAllArriveWhole(boolean epoll, boolean autoRead)
      throws Exception {
    heap.setLimit(32 * MIB);
    byte[] message = new byte[MIB];
    new Random(14).nextBytes(message);
    var sum = new CRC32();
    sum.update(message);
    // All wait in the kernel and are then read in step, so none is whole before the heap is full.
    var inStep = new FixedRecvByteBufAllocator(16 << 10).maxMessagesPerRead(2);
    serve(epoll, 1, each -> each.config().setAutoRead(false).setRecvByteBufAllocator(inStep));
    var sent = new CountDownLatch(64);
    try (var senders = Executors.newVirtualThreadPerTaskExecutor()) {
      List<Future<Integer>> answers = new ArrayList<>();
      List<Channel> channels = new ArrayList<>();
      for (int i = 0; i < 64; i++) {
        Socket socket = connect();
        channels.add(accepted.take());
        answers.add(
            senders.submit(
                () -> {
                  socket.getOutputStream().write(message);
                  sent.countDown();
                  return socket.getInputStream().read();
                }));
      }
      boolean unused = sent.await(5, SECONDS); // small socket buffers keep some senders waiting
      groups
          .getFirst()
          .execute(
              () ->
                  channels.forEach(each -> each.pipeline().addLast(new Aggregator(MIB, autoRead))));
      for (Future<Integer> answer : answers) {
        assertThat(answer.get()).isEqualTo((int) sum.getValue() & 0xff);
      }
    } finally {
      assertThat(causes).isEmpty();
    }
    assertThat(heap.stats().pauses()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void resumingDoesNotOverrideTheApplicationsOwnPause(boolean epoll) throws Exception {
    var stopsItself =
        new Aggregator(Long.MAX_VALUE, true) {
          @Override
          void checkAutoRead(ChannelHandlerContext context) {
            if (heap.stats().pauses() > 0) {
              context.channel().config().setAutoRead(false);
            }
          }
        };
    serve(epoll, 1, each -> each.pipeline().addLast(stopsItself));
    ByteBuf ballast = filled(30 * MIB);
    Socket socket = connect();
    Channel channel = accepted.take();
    Thread.startVirtualThread(() -> sendUntilClosed(socket, 40 * MIB));
    await(() -> heap.stats().pauses() > 0 && !onLoop(channel, channel.config()::isAutoRead));
    long received = stopsItself.received.get();
    ballast.release();
    await(() -> Guard.of(allocator).policy.share == Long.MAX_VALUE);
    channel.eventLoop().schedule(() -> {}, 100, MILLISECONDS).sync();
    assertThat(channel.config().isAutoRead()).isFalse();
    assertThat(stopsItself.received).hasValue(received);
    channel.config().setAutoRead(true);
    await(() -> stopsItself.received.get() > received);
  }

  private static void sendUntilClosed(Socket socket, int bytes) {
    try {
      socket.getOutputStream().write(new byte[bytes]);
    } catch (IOException closed) {
      // The test is over.
    }
  }

  @Test
  void aStalledReaderIsClosedWithACauseThatSaysWhy() throws Exception {
    serve(false, 2, each -> each.pipeline().addLast(new Noting()));
    Channel small = connectAndAccept();
    Channel large = connectAndAccept();
    small.writeAndFlush(filled(20 * MIB));
    large.writeAndFlush(filled(36 * MIB));
    await(() -> !causes.isEmpty());
    assertThat(causes.peek())
        .isInstanceOf(OverloadException.class)
        .hasMessageMatching(".*heap 'guarded'.* held \\d+ bytes.*its peer had read nothing for .*");
    assertThat(heap.stats().closings()).isOne();
    assertThat(List.of(small, large)).filteredOn(Channel::isOpen).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestThatDoesNotFitTakesTheRoomOfAStalledReader(boolean onItsLoop) throws Exception {
    serve(false, 1, each -> each.pipeline().addLast(new Noting()));
    Channel stalled = connectAndAccept();
    onLoop(stalled, () -> stalled.writeAndFlush(filled(28 * MIB)));
    (onItsLoop ? onLoop(stalled, () -> filled(40 * MIB)) : filled(40 * MIB)).release();
    assertThat(stalled.isOpen()).isFalse();
    assertThat(heap.stats().failures()).isZero();
  }

  @Test
  void aWriteWhoseOwnCopyClosesItsChannelFailsAndLeaksNothing() throws Exception {
    serve(false, 1, each -> each.pipeline().addLast(new Noting()));
    Channel stalled = connectAndAccept();
    onLoop(stalled, () -> stalled.writeAndFlush(filled(40 * MIB)));
    var copied = stalled.writeAndFlush(Unpooled.wrappedBuffer(new byte[30 * MIB]));
    assertThat(copied.await().cause()).isInstanceOf(OverloadException.class);
  }

  @Test
  void aRequestIsStillRefusedWhenConnectionsDoNotHoldTheMemory() throws Exception {
    serve(false, 1, each -> each.pipeline().addLast(new Noting()));
    Channel small = connectAndAccept();
    ByteBuf ballast = filled(50 * MIB);
    small.writeAndFlush(filled(MIB));
    assertThatThrownBy(() -> filled(20 * MIB)).isInstanceOf(HeapExhaustedError.class);
    assertThat(small.isOpen()).isTrue();
    ballast.release();
  }

  @Test
  void stalledStreamsAreResetAndTheirConnectionGoesOn() throws Exception {
    Consumer<Channel> stream =
        channel -> {
          OverloadGuard.watch(channel);
          channel.pipeline().addLast(new LargeAnswer());
        };
    serve(
        false,
        1,
        each ->
            each.pipeline()
                .addLast(
                    Http2FrameCodecBuilder.forServer().gracefulShutdownTimeoutMillis(0).build())
                .addLast(new Http2MultiplexHandler(initializer(stream))));
    Channel client = connectWithHttp2();
    for (int i = 0; i < 40; i++) {
      request(client, false);
    }
    await(() -> heap.stats().closings() >= 25);
    assertThat(request(client, true).get(60, SECONDS)).isEqualTo(4 * MIB);
    assertThat(client.isOpen()).isTrue();
    assertThat(causes).isNotEmpty().allMatch(OverloadException.class::isInstance);
    assertThat(heap.stats().failures()).isZero();
  }

  private class LargeAnswer extends Noting {
    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (message instanceof Http2HeadersFrame) {
        context.write(new DefaultHttp2HeadersFrame(new DefaultHttp2Headers().status("200")));
        context.writeAndFlush(new DefaultHttp2DataFrame(filled(4 * MIB), true));
      }
    }
  }

  private Channel connectWithHttp2() throws InterruptedException {
    groups.add(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()));
    var codec = Http2FrameCodecBuilder.forClient().gracefulShutdownTimeoutMillis(0).build();
    var streams = new Http2MultiplexHandler(new ChannelInboundHandlerAdapter());
    Channel client =
        new Bootstrap()
            .group(groups.getLast())
            .channel(NioSocketChannel.class)
            .handler(initializer(each -> each.pipeline().addLast(codec, streams)))
            .connect(address)
            .sync()
            .channel();
    client.writeAndFlush(new DefaultHttp2WindowUpdateFrame(1 << 30)).sync();
    return client;
  }

  private static CompletableFuture<Integer> request(Channel client, boolean reads)
      throws InterruptedException {
    var length = new CompletableFuture<Integer>();
    var counter =
        new ChannelInboundHandlerAdapter() {
          int received;

          @Override
          public void channelRead(ChannelHandlerContext context, Object message) {
            received += message instanceof Http2DataFrame data ? data.content().readableBytes() : 0;
            ReferenceCountUtil.release(message);
          }

          @Override
          public void channelInactive(ChannelHandlerContext context) {
            length.complete(received);
          }
        };
    var headers = new DefaultHttp2Headers().method("GET").scheme("http").path("/");
    new Http2StreamChannelBootstrap(client)
        .option(ChannelOption.AUTO_READ, reads)
        .handler(counter)
        .open()
        .sync()
        .getNow()
        .writeAndFlush(new DefaultHttp2HeadersFrame(headers, true));
    return length;
  }
}
