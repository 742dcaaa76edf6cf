package dev.tarn.bench.process;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.EventLoops;
import dev.tarn.bench.harness.Rss;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Runs one memory case on one allocator, in a JVM of its own, on four event loops. It prints a line
 * for each sample: seconds, live MiB, and RSS above the idle JVM in MiB.
 */
final class MemoryCase {
  private static final int LOOPS = 4;
  private static final int KIB = 1024;
  private static final long MIB = 1 << 20;

  /** The bounds of the shifting load's five size bands. */
  private static final int[] BANDS = {KIB, 4 * KIB, 16 * KIB, 64 * KIB, 300 * KIB, 1500 * KIB};

  private final ByteBufAllocator allocator;
  private final List<EventExecutor> loops = new ArrayList<>();
  private final List<List<ByteBuf>> held =
      IntStream.range(0, LOOPS).<List<ByteBuf>>mapToObj(_ -> new ArrayList<>()).toList();
  private final List<ByteBuf> kept = new ArrayList<>();
  private final AtomicLong live = new AtomicLong();
  private final long start;
  private final double idleRss;

  private MemoryCase(ByteBufAllocator allocator) {
    this.allocator = allocator;
    new EventLoops(LOOPS, "loop").forEach(loops::add);
    everyLoop(_ -> Rss.mebibytes());
    start = System.nanoTime();
    idleRss = Rss.mebibytes();
  }

  public static void main(String[] args) throws InterruptedException {
    MemoryCase run = new MemoryCase(Allocators.named(args[1]));
    Thread.ofPlatform().daemon().start(run::sampleForever);
    if (args[0].equals("burst")) {
      run.phase(1024 * MIB, KIB, 64 * KIB, 0);
    } else {
      for (int band = 1; band < BANDS.length; band++) {
        run.phase(400 * MIB, BANDS[band - 1], BANDS[band], 50);
      }
    }
    Thread.sleep(10_000);
    run.sample();
  }

  /** Fills and writes the bytes, then releases all but one buffer in {@code keepOneIn}. */
  private void phase(long bytes, int least, int most, int keepOneIn) throws InterruptedException {
    everyLoop(
        loop -> {
          SplittableRandom random = new SplittableRandom(least + loop);
          for (long left = bytes / LOOPS; left > 0; ) {
            int size = random.nextInt(least, most);
            held.get(loop).add(allocator.directBuffer(size).writeZero(size));
            live.addAndGet(size);
            left -= size;
          }
        });
    sample();
    Thread.sleep(500);
    everyLoop(
        loop -> {
          // Half of the loops release a neighbour's buffers.
          List<ByteBuf> buffers = held.get(loop < 2 ? 1 - loop : loop);
          SplittableRandom random = new SplittableRandom(most + loop);
          for (ByteBuf buffer : buffers) {
            if (keepOneIn > 0 && random.nextInt(keepOneIn) == 0) {
              keep(buffer);
            } else {
              live.addAndGet(-buffer.capacity());
              buffer.release();
            }
          }
          buffers.clear();
        });
    sample();
  }

  private synchronized void keep(ByteBuf buffer) {
    kept.add(buffer);
  }

  private void everyLoop(IntConsumer task) {
    IntStream.range(0, LOOPS)
        .<Future<?>>mapToObj(loop -> loops.get(loop).submit(() -> task.accept(loop)))
        .toList()
        .forEach(Future::syncUninterruptibly);
  }

  private void sampleForever() {
    try {
      while (true) {
        sample();
        Thread.sleep(50);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void sample() {
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println(
        seconds + " " + (double) live.get() / MIB + " " + (Rss.mebibytes() - idleRss));
  }
}
