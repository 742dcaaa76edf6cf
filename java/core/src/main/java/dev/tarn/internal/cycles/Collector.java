package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.AddressQueue;
import dev.tarn.internal.counts.AddressQueue.Batch;
import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Word;
import dev.tarn.internal.events.Events;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * Starts one heap's collections: from the control thread, from threads that allocate, and on
 * request. No mutator ever waits for another thread's collection.
 */
public final class Collector {
  /** A thread helps after allocating this much, while its garbage is still in its cache. */
  private static final long HELP_BYTES = 64 * 1024;

  private static final int STRIDE = 8; // a cache line each

  private final String heapName;
  private final Counts counts;
  private final LongSupplier liveBytes;
  private final Epochs epochs = new Epochs();
  private final AtomicReference<Outcome> totals = new AtomicReference<>(Outcome.NONE);

  /** Candidates that wait for the epoch to turn. */
  private final AddressQueue parked = new AddressQueue();

  private final Deque<Integer> lanes =
      new ConcurrentLinkedDeque<>(IntStream.rangeClosed(1, Word.MAX_LANE).boxed().toList());

  /** All work holds the read lock. The write lock finds a moment with no work in anyone's hands. */
  private final ReentrantReadWriteLock work = new ReentrantReadWriteLock();

  /** For each stripe; benign race: threads that share one may lose each other's additions. */
  private final long[] allocated = new long[AddressQueue.STRIPES * STRIDE];

  private volatile boolean stopped;

  /** Only the control thread uses it. */
  private long nextPoll = System.nanoTime();

  public Collector(String heapName, Counts counts, LongSupplier liveBytes) {
    this.heapName = heapName;
    this.counts = counts;
    this.liveBytes = liveBytes;
  }

  public Outcome totals() {
    return totals.get();
  }

  /** Called before each new node, so that garbage stays bounded however fast it is made. */
  public void pace(long bytes) {
    int index = AddressQueue.ownStripe() * STRIDE;
    allocated[index] += bytes;
    if (allocated[index] > HELP_BYTES) {
      allocated[index] = 0;
      help();
    }
  }

  /** Does the work that is waiting, beginning with the calling thread's own candidates. */
  public void help() {
    work(
        () -> {
          if (!turnIfDue(false)) {
            Batch batch = new Batch();
            counts.candidates().takeStripe(AddressQueue.ownStripe(), batch);
            if (batch.isEmpty()) {
              counts.candidates().takeAll(batch);
            }
            run(batch, false);
          }
        });
  }

  /** The control thread's share. It spends at most a fifth of its time collecting. */
  public void poll() {
    work(
        () -> {
          long start = System.nanoTime();
          if (start - nextPoll >= 0 && !turnIfDue(true)) {
            Batch batch = new Batch();
            counts.candidates().takeAll(batch);
            nextPoll = start + 5 * run(batch, false).nanos();
          }
        });
  }

  private void work(Runnable collect) {
    // Giving way to a waiting collect(), which a stream of helpers could otherwise starve.
    if (work.hasQueuedThreads() || !work.readLock().tryLock()) {
      return;
    }
    try {
      if (!stopped) {
        counts.releaseDeferred();
        collect.run();
      }
    } finally {
      work.readLock().unlock();
    }
  }

  private boolean turnIfDue(boolean patient) {
    long waiting = parked.size();
    if (waiting == 0 || !epochs.tryReserveTurn(waiting, liveBytes.getAsLong(), patient)) {
      return false;
    }
    try {
      turn(takeEverything());
      return true;
    } finally {
      epochs.release();
    }
  }

  /** Frees all that was unreachable when it was called. */
  public Outcome collect() {
    Batch batch = new Batch();
    work.writeLock().lock();
    try {
      if (!stopped) {
        counts.releaseDeferred();
        batch = takeEverything();
      }
      work.readLock().lock();
    } finally {
      work.writeLock().unlock();
    }
    try {
      return turn(batch);
    } finally {
      work.readLock().unlock();
    }
  }

  private Batch takeEverything() {
    Batch batch = new Batch();
    counts.candidates().takeAll(batch);
    parked.takeAll(batch);
    return batch;
  }

  private Outcome turn(Batch batch) {
    epochs.advance();
    Outcome outcome = run(batch, true);
    epochs.turned(outcome, liveBytes.getAsLong());
    return outcome;
  }

  private Outcome run(Batch batch, boolean full) {
    if (batch.isEmpty()) {
      return Outcome.NONE;
    }
    Integer lane;
    while ((lane = lanes.poll()) == null) {
      LockSupport.parkNanos(100_000); // hundreds of collections are under way, and one will end
    }
    try {
      Events.Collection event = Events.beginCollection();
      Outcome outcome = new Collection(counts, parked, lane, epochs.current(), full).run(batch);
      if (event != null) {
        event.finish(heapName, full, outcome.captured(), outcome.freed());
      }
      totals.accumulateAndGet(outcome, Outcome::plus);
      return outcome;
    } finally {
      lanes.push(lane);
    }
  }

  /**
   * Stops for good if {@code done}, asked while no collection runs. Only then may the metadata's
   * ranges go to another heap, where the guesses in the queues would find strangers.
   */
  public boolean stopIf(BooleanSupplier done) {
    whileIdle(() -> stopped = stopped || done.getAsBoolean());
    return stopped;
  }

  /** Runs {@code task} at a moment when no collection does. */
  public void whileIdle(Runnable task) {
    work.writeLock().lock();
    try {
      task.run();
    } finally {
      work.writeLock().unlock();
    }
  }
}
