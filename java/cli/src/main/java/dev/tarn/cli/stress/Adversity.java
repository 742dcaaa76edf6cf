package dev.tarn.cli.stress;

import dev.tarn.HeapExhaustedError;
import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A heap that threads share at a tight limit, while errors strike inside Tarn: real call stack
 * overflows, and out-of-memory errors from a listener. An error may cost its own blocks and no
 * more, so from time to time the heap is audited and replaced.
 */
final class Adversity implements AutoCloseable {
  private static final long MIB = 1 << 20;

  private static final long SHALLOW_STACK = 160 * 1024;

  /** A heap that has lost a block can never end, so it is replaced only after this many errors. */
  private static final long ERRORS_PER_HEAP = 20_000;

  /** An operation at the brink has at most a ring of two nodes, and a block, in its hands. */
  private static final int BLOCKS_PER_ERROR = 3;

  private final Shelf shelf = new Shelf(2048); // it would hold more than the limit
  private final ReadWriteLock use = new ReentrantReadWriteLock();
  private final LongAdder errors = new LongAdder();
  private final LongAdder refusals = new LongAdder();

  private volatile long errorsOfEarlierHeaps;
  private Blocks blocks = open();

  private static Blocks open() {
    NativeHeap heap = NativeHeap.builder().name("tight").limit(2 * MIB).build();
    heap.addExhaustionListener(
        _ -> {
          if (ThreadLocalRandom.current().nextBoolean()) {
            throw new OutOfMemoryError("injected");
          }
        });
    return new Blocks(heap);
  }

  long errors() {
    return errors.sum();
  }

  long refusals() {
    return refusals.sum();
  }

  /** Returns the steps. */
  int endure(SplittableRandom random, int steps) throws InterruptedException {
    use.readLock().lock();
    try {
      for (int step = 0; step < steps; step++) {
        try {
          shelf.put(blocks.allocate(random), random);
        } catch (HeapExhaustedError _) {
          refusals.increment();
          shelf.put(null, random);
        } catch (OutOfMemoryError _) {
          errors.increment();
        }
      }
      Runnable operation = operationOn(blocks.heap, random.nextInt(5), 1 + random.nextInt(256));
      var dive = new FutureTask<>(new Dive(operation)::overflows);
      Thread.ofPlatform().stackSize(SHALLOW_STACK).start(dive);
      errors.add(dive.get());
    } catch (ExecutionException e) {
      throw new AssertionError("An operation at the brink failed otherwise", e.getCause());
    } finally {
      use.readLock().unlock();
    }
    return steps;
  }

  private static Runnable operationOn(NativeHeap heap, int choice, int size) {
    return switch (choice) {
      case 0 -> () -> heap.allocate(size).close();
      case 1 -> () -> heap.raw().free(heap.raw().grow(heap.raw().allocate(1), size, 1));
      case 2 -> heap::trim;
      case 3 -> heap::collect;
      default ->
          () -> {
            try (Node first = heap.newNode(1, size);
                Node second = heap.newNode(1, size)) {
              first.store(0, second);
              second.store(0, first);
            }
          };
    };
  }

  /**
   * Overflows the call stack, and tries an operation in each frame on the way back until it ends.
   */
  private static final class Dive {
    private final Runnable operation;
    private int overflows;
    private boolean done;

    Dive(Runnable operation) {
      this.operation = operation;
    }

    @SuppressWarnings("InfiniteRecursion")
    int overflows() {
      try {
        overflows();
      } catch (StackOverflowError _) {
        // This is the deepest frame.
      }
      try {
        if (!done) {
          operation.run();
        }
        done = true;
      } catch (StackOverflowError _) {
        overflows++;
      } catch (OutOfMemoryError _) {
        done = true;
      }
      return overflows;
    }
  }

  void renewIfWorn() {
    if (errors() - errorsOfEarlierHeaps > ERRORS_PER_HEAP) {
      use.writeLock().lock();
      try {
        close();
        errorsOfEarlierHeaps = errors();
        blocks = open();
      } finally {
        use.writeLock().unlock();
      }
    }
  }

  /** No thread may be using it. */
  @Override
  public void close() {
    try (NativeHeap heap = blocks.heap) {
      shelf.close();
      heap.collect();
      heap.trim();
      heap.validate();
      HeapStats stats = heap.stats();
      long struck = errors() - errorsOfEarlierHeaps;
      if (stats.liveBlocks() > BLOCKS_PER_ERROR * struck
          || stats.cachedBytes() > 8192 * (stats.liveBlocks() + stats.liveNodes())) {
        throw new AssertionError("After " + struck + " errors and a trim: " + stats);
      }
    }
  }
}
