package dev.tarn.netty;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Forked;
import dev.tarn.testing.Threads;
import dev.tarn.testing.WithSimulatedTime;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;

/** Many threads, and buffers that cross them. The numbers are those of docs/scenarios.md. */
class ThreadScenariosTest extends WithSimulatedTime {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);
  private final AtomicLong peak = new AtomicLong();

  private void notePeak() {
    peak.accumulateAndGet(heap.stats().committedBytes(), Math::max);
  }

  private ByteBuf written(int size) {
    return allocator.directBuffer(size).writeZero(size);
  }

  @Test // 6
  void shortThreadsLeaveTheirChunksToTheNext() throws Exception {
    var queue = new AtomicReferenceArray<ByteBuf>(1000);
    var next = new AtomicInteger();
    for (int wave = 0; wave < 20_000 / 8; wave++) {
      inParallel(
          8,
          _ -> {
            List<ByteBuf> buffers = Stream.generate(() -> written(16 * 1024)).limit(10).toList();
            buffers.subList(1, 10).forEach(ByteBuf::release);
            ByteBuf oldest = queue.getAndSet(next.getAndIncrement() % 1000, buffers.getFirst());
            if (oldest != null) {
              oldest.release();
            }
          });
      notePeak();
    }
    IntStream.range(0, 1000).forEach(slot -> queue.get(slot).release());
    assertThat(peak.get()).isLessThan(48 * MIB);
    assertThat(heap.stats().adoptions()).isPositive();
  }

  @Test // 7
  void sleepingThreadsKeepNothing() throws Exception {
    var asleep = new CountDownLatch(2000);
    var wake = new CountDownLatch(1);
    try {
      for (int i = 0; i < 2000; i++) {
        var _ =
            Threads.start(
                () -> {
                  IntStream.range(0, 20)
                      .mapToObj(size -> written((int) (64 * Math.pow(1.44, size))))
                      .toList()
                      .forEach(ByteBuf::release);
                  asleep.countDown();
                  wake.await();
                  return null;
                });
      }
      asleep.await();
      clock.advanceSeconds(10);
      assertThat(heap.stats().committedBytes()).isZero();
    } finally {
      wake.countDown();
    }
  }

  @Test // 8
  void virtualThreadsShareTheirCarriersThreadHeaps() throws Exception {
    var pinned = new AtomicInteger();
    var intact = new AtomicInteger();
    try (var recording = new RecordingStream()) {
      recording.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ZERO).withStackTrace();
      recording.onEvent(
          "jdk.VirtualThreadPinned",
          event -> {
            // Waiting for a class to initialize pins once, whatever the class.
            if (!event.getString("pinnedReason").contains("initialization")
                && !event.getString("pinnedReason").contains("clinit")) {
              pinned.incrementAndGet();
            }
          });
      written(4096).release();
      recording.startAsync();
      var atOnce = new Semaphore(10_000);
      try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
        for (int i = 0; i < 1_000_000; i++) {
          long id = i;
          atOnce.acquire();
          threads.execute(
              () -> {
                ByteBuf buffer = allocator.directBuffer(4096).setLong(0, id).setLong(4088, ~id);
                LockSupport.parkNanos(1_000_000);
                intact.addAndGet(buffer.getLong(0) == id && buffer.getLong(4088) == ~id ? 1 : 0);
                buffer.release();
                atOnce.release();
              });
          if (i % 1000 == 0) {
            notePeak();
          }
        }
      }
      recording.stop();
    }
    assertThat(intact).hasValue(1_000_000);
    assertThat(pinned).hasValue(0);
    assertThat(peak.get()).isLessThan(96 * MIB);
    assertThat(heap.stats().metadataBytes()).isLessThan(4 * MIB);
  }

  @Test // 9
  void buffersReleasedElsewhereComeBackWithoutTheProducer() throws Exception {
    int count = Forked.FULL_SCALE ? 10_000_000 : 2_000_000;
    var queue = new ArrayBlockingQueue<ByteBuf>(1024);
    var consumer =
        Threads.start(
            () -> {
              for (int i = 0; i < count; i++) {
                ByteBuf buffer = queue.take();
                assertThat(buffer.readInt()).isEqualTo(i);
                buffer.release();
              }
              return null;
            });
    try (var producer = Executors.newSingleThreadExecutor()) {
      producer
          .submit(
              () -> {
                for (int i = 0; i < count; i++) {
                  queue.put(allocator.directBuffer(8192).writeInt(i));
                  if (i % 1000 == 0) {
                    notePeak();
                  }
                }
                return null;
              })
          .get();
      Threads.join(consumer);
      assertThat(peak.get()).isLessThan(24 * MIB);
      clock.advanceSeconds(10);
      assertThat(heap.stats().cachedBytes()).isZero();
    }
  }
}
