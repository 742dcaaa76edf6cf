package dev.tarn;

import dev.tarn.internal.policy.Chore;
import dev.tarn.internal.policy.Clock;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.SequencedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait for room in one heap, served in the order that they came. A free tells
 * nobody, so a chore tries the first of them every few milliseconds; admission keeps that cheap.
 * Only the chore takes a waiter out of the line to answer it, and its future decides any race with
 * a cancellation.
 */
final class Waiters implements Chore.Work {
  private static final Duration POLL = Duration.ofMillis(2);

  /** Keeps any two deadlines within the range that their difference can tell apart. */
  private static final long MAX_WAIT_NANOS = Long.MAX_VALUE / 4;

  private final OwnedAllocator blocks;
  private final Clock clock;
  private final Chore chore;

  // Under the monitor.
  private final SequencedSet<Waiter> inTurn = new LinkedHashSet<>();
  private final NavigableSet<Waiter> byDeadline = new TreeSet<>();
  private long tickets;

  Waiters(OwnedAllocator blocks, Clock clock) {
    this.blocks = blocks;
    this.clock = clock;
    chore = new Chore(clock.newSchedule("tarn-waiters"), POLL, this);
  }

  CompletableFuture<Buffer> enqueue(long size, Duration timeout) {
    if (size < 0) {
      throw new IllegalArgumentException("Size " + size + " is negative");
    }
    Buffer atOnce = first() == null ? blocks.bufferIfRoom(size) : null;
    if (atOnce != null) {
      return CompletableFuture.completedFuture(atOnce);
    }
    if (size >= blocks.refusals.limit() || !timeout.isPositive()) {
      return CompletableFuture.failedFuture(blocks.exhausted(size));
    }
    long deadline = clock.nanos() + Math.min(TimeUnit.NANOSECONDS.convert(timeout), MAX_WAIT_NANOS);
    Waiter waiter;
    synchronized (this) {
      waiter = new Waiter(size, deadline, tickets++);
      byDeadline.add(waiter); // first: if an error follows, it only times out
      inTurn.add(waiter);
    }
    chore.wake();
    return waiter.future;
  }

  Buffer await(long size, Duration timeout) throws InterruptedException {
    CompletableFuture<Buffer> future = enqueue(size, timeout);
    try {
      return future.get();
    } catch (InterruptedException e) {
      if (!future.cancel(false) && future.state() == CompletableFuture.State.SUCCESS) {
        future.resultNow().close();
      }
      throw e;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw (Error) (e.getCause() != null ? e.getCause() : e).fillInStackTrace();
    }
  }

  private synchronized @Nullable Waiter first() {
    return inTurn.isEmpty() ? null : inTurn.getFirst();
  }

  private synchronized @Nullable Waiter overdue() {
    boolean any = !byDeadline.isEmpty() && clock.nanos() - byDeadline.first().deadline >= 0;
    return any ? byDeadline.first() : null;
  }

  private synchronized void remove(Waiter waiter) {
    inTurn.remove(waiter);
    byDeadline.remove(waiter);
  }

  @Override
  public boolean run() {
    for (Waiter next = first(); next != null && serve(next); next = first()) {
      remove(next);
    }
    for (Waiter late = overdue(); late != null; late = overdue()) {
      if (!late.future.isDone()) {
        fail(late, blocks.exhausted(late.size));
      }
      remove(late);
    }
    synchronized (this) {
      return !byDeadline.isEmpty();
    }
  }

  /** Returns whether it has had its answer. */
  private boolean serve(Waiter waiter) {
    if (waiter.future.isDone()) {
      return true;
    }
    try {
      Buffer buffer = blocks.bufferIfRoom(waiter.size);
      if (buffer != null) {
        clock.handOff(
            () -> {
              if (!waiter.future.complete(buffer)) {
                buffer.close();
              }
            });
      }
      return buffer != null;
    } catch (RuntimeException closedOrTooLarge) {
      fail(waiter, closedOrTooLarge);
      return true;
    }
  }

  private void fail(Waiter waiter, Throwable cause) {
    clock.handOff(() -> waiter.future.completeExceptionally(cause));
  }

  private static final class Waiter implements Comparable<Waiter> {
    final CompletableFuture<Buffer> future = new CompletableFuture<>();
    final long size;
    final long deadline;
    final long ticket;

    Waiter(long size, long deadline, long ticket) {
      this.size = size;
      this.deadline = deadline;
      this.ticket = ticket;
    }

    @Override
    public int compareTo(Waiter other) {
      return Long.signum(
          deadline != other.deadline ? deadline - other.deadline : ticket - other.ticket);
    }
  }
}
