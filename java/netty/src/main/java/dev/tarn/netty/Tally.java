package dev.tarn.netty;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;

/**
 * A sum to which an event loop adds with no atomic operation. The first event loop to come to a
 * cell has it for good, and all other threads share an adder. Exact at rest.
 */
final class Tally {
  private static final int CELLS = 16;

  /** A cell is a cache line: its thread's id, and then its part of the sum. */
  private static final int CELL_LENGTH = 8;

  private final AtomicLongArray cells = new AtomicLongArray(CELLS * CELL_LENGTH);
  private final LongAdder others = new LongAdder();

  void add(long amount) {
    Thread thread = Thread.currentThread();
    long id = thread.threadId();
    int cell = (int) (id & (CELLS - 1)) * CELL_LENGTH;
    long owner = cells.getPlain(cell);
    if (owner == id
        || (owner == 0
            && thread instanceof FastThreadLocalThread
            && cells.compareAndSet(cell, 0, id))) {
      cells.setOpaque(cell + 1, cells.getPlain(cell + 1) + amount);
    } else {
      others.add(amount);
    }
  }

  long sum() {
    long sum = others.sum();
    for (int cell = 0; cell < cells.length(); cell += CELL_LENGTH) {
      sum += cells.getOpaque(cell + 1);
    }
    return sum;
  }
}
