package dev.tarn.cli.stress;

import dev.tarn.HeapExhaustedError;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One stress run. Each of its workers starts one short-lived thread after another, platform or
 * virtual, on a heap that they all share; some of those threads use a small heap of their own
 * instead, which runs into its limit and closes with blocks still live, or the {@link Adversity}.
 * One more thread trims and collects.
 */
public final class Stress {
  private static final long MIB = 1 << 20;
  private static final Duration STUCK = Duration.ofMinutes(2);

  private final int workers;
  private final SplittableRandom seeds;
  private final PrintWriter out;
  private final Blocks blocks;
  private final Graph graph;
  private final Shelf shared = new Shelf(16_384);
  private final Adversity adversity;

  private final LongAdder operations = new LongAdder();
  private final LongAdder limitFailures = new LongAdder();
  private final LongAdder heaps = new LongAdder();
  private final LongAdder threads = new LongAdder();
  private final AtomicReference<@Nullable Throwable> fault = new AtomicReference<>();
  private final CountDownLatch stop = new CountDownLatch(1);

  public Stress(int workers, long seed, PrintWriter out) {
    this.workers = workers;
    this.out = out;
    seeds = new SplittableRandom(seed);
    blocks =
        new Blocks(NativeHeap.builder().name("stress").limit((256 + 8L * workers) * MIB).build());
    graph = new Graph(blocks.heap);
    adversity = new Adversity();
  }

  /** Returns the first fault, or null. */
  public @Nullable Throwable run(Duration duration) throws InterruptedException {
    List<Thread> running = new ArrayList<>();
    for (int worker = 0; worker < workers; worker++) {
      SplittableRandom random = seeds.split();
      running.add(start(Thread.ofPlatform().daemon(), () -> runWorker(random)));
    }
    running.add(start(Thread.ofPlatform().daemon(), () -> trimAndCollect(seeds)));
    showProgress(duration);
    stop.countDown();
    for (Thread each : running) {
      if (fault.get() == null && !each.join(STUCK)) {
        return new AssertionError("A thread is stuck");
      }
    }
    if (fault.get() == null) {
      start(Thread.ofPlatform(), this::finish).join();
    }
    return fault.get();
  }

  private interface Work {
    void run() throws InterruptedException;
  }

  private Thread start(Thread.Builder builder, Work work) {
    return builder.start(
        () -> {
          try {
            work.run();
          } catch (Throwable e) {
            fault.compareAndSet(null, e);
            stop.countDown();
          }
        });
  }

  private void runWorker(SplittableRandom random) throws InterruptedException {
    while (stop.getCount() > 0) {
      int steps = random.nextInt(1 << random.nextInt(6, 17));
      Work work =
          switch (random.nextInt(16)) {
            case 0 -> () -> useOwnHeap(random, steps / 8);
            case 1, 2 -> () -> operations.add(adversity.endure(random, steps / 16));
            default -> () -> useSharedHeap(random, steps);
          };
      start(random.nextInt(4) == 0 ? Thread.ofVirtual() : Thread.ofPlatform(), work).join();
      threads.increment();
    }
  }

  private void useSharedHeap(SplittableRandom random, int steps) {
    try (Shelf own = new Shelf(1 + random.nextInt(256));
        Graph.Walker walker = graph.new Walker()) {
      for (int step = 0; step < steps; step++) {
        int choice = random.nextInt(256);
        if (choice < 64) {
          walker.step(random);
        } else if (choice == 64) {
          blocks.useArena(random);
        } else if (choice == 65 && Thread.currentThread().isVirtual()) {
          LockSupport.parkNanos(1); // it may go on on another carrier
        } else {
          (choice < 128 ? shared : own).put(blocks.allocate(random), random);
        }
      }
    }
    operations.add(steps);
  }

  private void useOwnHeap(SplittableRandom random, int steps) {
    try (Shelf own = new Shelf(512)) {
      NativeHeap heap = NativeHeap.builder().limit(random.nextLong(MIB, 2 * MIB)).build();
      Blocks small = new Blocks(heap);
      for (int step = 0; step < steps; step++) {
        try {
          own.put(small.allocate(random), random);
        } catch (HeapExhaustedError _) {
          limitFailures.increment();
        }
      }
      heap.validate();
      if (random.nextInt(64) != 0) {
        own.close(); // otherwise its blocks outlive the heap
      }
      heap.close();
    }
    heaps.increment();
    operations.add(steps);
  }

  private void trimAndCollect(SplittableRandom random) throws InterruptedException {
    while (!stop.await(random.nextInt(100), TimeUnit.MILLISECONDS)) {
      adversity.renewIfWorn();
      blocks.heap.collect();
      if (random.nextInt(4) == 0) {
        blocks.heap.trim();
      }
    }
  }

  private void showProgress(Duration duration) throws InterruptedException {
    long start = System.nanoTime();
    long period = Math.clamp(duration.toNanos() / 10, 1_000_000_000L, 60_000_000_000L);
    for (long due = 0; due < duration.toNanos(); ) {
      due = Math.min(due + period, duration.toNanos());
      if (stop.await(start + due - System.nanoTime(), TimeUnit.NANOSECONDS)) {
        return;
      }
      HeapStats stats = blocks.heap.stats();
      print(
          "%5d s  %,15d operations  live %,d MiB  committed %,d MiB  RSS %,d MiB",
          due / 1_000_000_000,
          operations.sum(),
          stats.liveBytes() / MIB,
          stats.committedBytes() / MIB,
          rss() / MIB);
    }
  }

  private void finish() {
    adversity.close();
    NativeHeap heap = blocks.heap;
    heap.validate();
    shared.close();
    graph.close();
    heap.assertNoLiveBlocks();
    heap.validate();
    HeapStats stats = heap.stats();
    heap.close();
    print(
        "No fault in %,d operations on %,d threads and %,d heaps. The heap validates, with 0 live"
            + " blocks.%nCaused: %,d adoptions, %,d takeovers, %,d purges, %,d limit failures, %,d"
            + " spared components, %,d nodes collected, %,d injected errors",
        operations.sum(),
        threads.sum(),
        heaps.sum() + 1,
        stats.adoptions(),
        stats.takeovers(),
        stats.purges(),
        limitFailures.sum() + adversity.refusals(),
        stats.collector().sparedComponents(),
        stats.collector().freedNodes(),
        adversity.errors());
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void print(String format, Object... arguments) {
    out.println(String.format(Locale.ROOT, format, arguments));
  }

  private static long rss() {
    try {
      String kibibytes =
          Files.readAllLines(Path.of("/proc/self/status")).stream()
              .filter(line -> line.startsWith("VmRSS:"))
              .collect(Collectors.joining());
      return Long.parseLong(kibibytes.replaceAll("\\D", "")) * 1024;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
