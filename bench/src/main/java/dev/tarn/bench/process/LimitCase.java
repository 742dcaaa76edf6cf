package dev.tarn.bench.process;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.RawAllocator;
import dev.tarn.bench.harness.Sizes;
import dev.tarn.spi.Memory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/** Takes "refuse" and one of the contents, or "claim" and MiB, and prints one figure to a line. */
final class LimitCase {
  static final List<String> CONTENTS =
      List.of("10,000,000 tiny blocks", "A million nodes", "1,000 threads", "Full", "Fragmented");

  private static final long MIB = 1 << 20;
  private static final long LIMIT = 512 * MIB;
  private static final long TIMED_NANOS = 500_000_000;

  private LimitCase() {}

  public static void main(String[] args) throws InterruptedException {
    if (args[0].equals("claim")) {
      for (int round = 0; round < 20; round++) {
        nanosForAClaim(40); // warms up
      }
      System.out.println(nanosForAClaim(Long.parseLong(args[1])));
      return;
    }
    NativeHeap heap = NativeHeap.builder().limit(LIMIT).build();
    RawAllocator raw = heap.raw();
    long size = prepare(heap, CONTENTS.indexOf(args[1]));
    refuse(raw, size); // warms up
    System.out.println(refuse(raw, size));

    long[] live = LongStream.range(0, 128).map(_ -> raw.allocate(64)).toArray();
    work(raw, live);
    System.out.println(work(raw, live));
    AtomicBoolean done = new AtomicBoolean();
    Thread.ofPlatform()
        .start(
            () -> {
              while (!done.get()) {
                refuse(raw, size);
              }
            });
    work(raw, live);
    System.out.println(work(raw, live));
    done.set(true);
  }

  /**
   * Returns a size that cannot fit. For the last two contents, only a reclaim can find that out.
   */
  private static long prepare(NativeHeap heap, int content) throws InterruptedException {
    RawAllocator raw = heap.raw();
    switch (content) {
      case 0 -> LongStream.range(0, 10_000_000).forEach(_ -> raw.allocate(32));
      case 1 -> {
        Node hub = heap.newNode(1_000_000, 0);
        for (int slot = 0; slot < hub.slotCount(); slot++) {
          try (Node node = heap.newNode(1, 16)) {
            hub.store(slot, node);
          }
        }
      }
      case 2 -> {
        CountDownLatch ready = new CountDownLatch(1000);
        for (int thread = 0; thread < 1000; thread++) {
          Thread.ofPlatform().daemon().start(() -> holdAndSleep(raw, ready));
        }
        ready.await();
      }
      default -> {
        long[] blocks = LongStream.range(0, 500 * 1024).map(_ -> raw.allocate(1024)).toArray();
        LongStream.of(blocks).filter(block -> content == 4 && block % 2048 != 0).forEach(raw::free);
        heap.trim();
        return LIMIT - heap.stats().committedBytes() + MIB;
      }
    }
    return LIMIT - 50 * MIB;
  }

  private static void holdAndSleep(RawAllocator raw, CountDownLatch ready) {
    raw.allocate(100_000);
    ready.countDown();
    while (true) {
      LockSupport.park();
    }
  }

  private static double refuse(RawAllocator raw, long size) {
    long start = System.nanoTime();
    for (long count = 1; ; count++) {
      try {
        raw.allocate(size);
        throw new IllegalStateException("The request fitted");
      } catch (HeapExhaustedError _) {
        long elapsed = System.nanoTime() - start;
        if (elapsed > TIMED_NANOS) {
          return (double) elapsed / (double) count;
        }
      }
    }
  }

  private static double work(RawAllocator raw, long[] live) {
    Sizes sizes = new Sizes("proxy");
    SplittableRandom random = new SplittableRandom(1);
    long start = System.nanoTime();
    long count = 0;
    for (; count % 1000 != 0 || System.nanoTime() - start < TIMED_NANOS; count++) {
      int slot = random.nextInt(live.length);
      raw.free(live[slot]);
      live[slot] = raw.allocate(sizes.next());
      Memory.ALL.set(JAVA_BYTE, live[slot], (byte) 1);
    }
    return (double) (System.nanoTime() - start) / (double) count;
  }

  /** Fills a heap with 2 KiB blocks, frees a random half of its 64 KiB units, and trims it. */
  private static double nanosForAClaim(long mebibytes) {
    try (NativeHeap heap = NativeHeap.builder().limit("64g").build()) {
      RawAllocator raw = heap.raw();
      long[] small = LongStream.range(0, mebibytes * 512).map(_ -> raw.allocate(2048)).toArray();
      SplittableRandom random = new SplittableRandom(1);
      boolean freeing = false;
      for (int index = 0; index < small.length; index++) {
        freeing = index % 32 == 0 ? random.nextBoolean() : freeing;
        if (freeing) {
          raw.free(small[index]);
          small[index] = 0;
        }
      }
      heap.trim();
      long[] large = new long[3000];
      long start = System.nanoTime();
      for (int index = 0; index < large.length; index++) {
        large[index] = raw.allocate(300 * 1024);
      }
      double nanos = (double) (System.nanoTime() - start) / large.length;
      LongStream.concat(LongStream.of(small), LongStream.of(large))
          .filter(block -> block != 0)
          .forEach(raw::free);
      return nanos;
    }
  }
}
