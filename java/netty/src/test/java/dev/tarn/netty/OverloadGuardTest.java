package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.HeapExhaustedError;
import dev.tarn.netty.testing.Tls;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The guard on real sockets. Its decisions are tested in {@link OverloadPolicyTest}. */
@SuppressWarnings("FutureReturnValueIgnored")
class OverloadGuardTest extends WithGuardedServer {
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
      var _ = sent.await(5, SECONDS); // small socket buffers keep some senders waiting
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
  void aStalledReaderBehindTlsIsClosedWithoutAGoodbye() throws Exception {
    Tls tls = Tls.by(SslProvider.JDK);
    serve(false, 1, each -> each.pipeline().addLast(waitingForEver(tls, each), new Noting()));
    groups.add(new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory()));
    SslHandler clientTls =
        tls.client().newHandler(UnpooledByteBufAllocator.DEFAULT, "localhost", 0);
    var bootstrap = new Bootstrap().group(groups.getLast()).channel(NioSocketChannel.class);
    Channel client = bootstrap.handler(clientTls).connect(address).sync().channel();
    clientTls.handshakeFuture().sync();
    onLoop(client, () -> client.config().setAutoRead(false));
    Channel stalled = accepted.take();
    stalled.pipeline().get(SslHandler.class).handshakeFuture().sync();
    while (stalled.isOpen() && heap.stats().liveBytes() < 56 * MIB) {
      onLoop(stalled, () -> stalled.writeAndFlush(filled(MIB)));
    }
    await(() -> !causes.isEmpty() && heap.stats().liveBlocks() == 0);
    assertThat(causes.peek()).isInstanceOf(OverloadException.class);
  }

  private static SslHandler waitingForEver(Tls contexts, Channel channel) {
    SslHandler tls = contexts.server().newHandler(channel.alloc());
    tls.setCloseNotifyFlushTimeoutMillis(0);
    return tls;
  }

  /** The writer makes progress all the time, so the gate stays shut. */
  @Test
  void aRequestAtTheGateIsDelayedButNotLost() throws Exception {
    serve(false, 1, each -> each.pipeline().addLast(new Aggregator(1, true)));
    Socket slow = connect();
    Channel writer = accepted.take();
    writer.writeAndFlush(filled(57 * MIB));
    Thread.startVirtualThread(() -> sip(slow));
    await(() -> Guard.of(allocator).policy.gateShut);
    Socket request = connect();
    request.getOutputStream().write(0);
    var sum = new CRC32();
    sum.update(0);
    assertThat(request.getInputStream().read()).isEqualTo((int) sum.getValue() & 0xff);
  }

  private static void sip(Socket socket) {
    try {
      while (socket.getInputStream().readNBytes(16 << 10).length > 0) {
        Thread.sleep(2);
      }
    } catch (IOException | InterruptedException closed) {
      // The test is over.
    }
  }

  /**
   * Loops and other threads allocate, make room and close at once, while connections come and go.
   */
  @Test
  void requestsFromEveryThreadTakeRoomFromStalledReadersOnEveryLoop() throws Exception {
    serve(false, 4, each -> each.pipeline().addLast(new Noting()));
    try (var threads = Executors.newFixedThreadPool(4)) {
      Callable<Void> writer =
          () -> {
            for (int i = 0; i < 60; i++) {
              Channel channel = connectAndAccept();
              Callable<?> write = () -> channel.writeAndFlush(filled(3 * MIB));
              try {
                var _ = i % 2 == 0 ? write.call() : onLoop(channel, write);
              } catch (HeapExhaustedError outrun) {
                // Others may take the room that was made for it, again and again.
              }
            }
            return null;
          };
      for (Future<Void> each : threads.invokeAll(Collections.nCopies(4, writer))) {
        each.get();
      }
    }
    await(() -> causes.size() == heap.stats().closings());
    assertThat(causes).hasSizeGreaterThan(150).allMatch(OverloadException.class::isInstance);
  }
}
