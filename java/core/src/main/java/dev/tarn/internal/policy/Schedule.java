package dev.tarn.internal.policy;

import dev.tarn.internal.events.Log;
import org.jspecify.annotations.Nullable;

/**
 * The chores that are awake, and when each is due. A subclass provides the runner: a thread, or a
 * test that steps it by hand.
 *
 * <p>It allocates nothing and locks only by its monitor, which the JVM gives up on any error. So it
 * goes on while the Java heap is full, and no thread's call stack overflow can leave it stuck.
 */
public abstract class Schedule {
  /** From {@link #nanosToNext}: no chore is awake. */
  public static final long NEVER = Long.MAX_VALUE;

  /** Wakers add at the head. Only the runner removes. */
  private @Nullable Chore first;

  /** The time, as {@link System#nanoTime} gives it. */
  protected abstract long nanos();

  /** Sees to it that the runner comes by {@code due}, or returns false. It holds the monitor. */
  protected abstract boolean summonRunner(long due);

  final synchronized void wake(Chore chore) {
    if (!chore.listed) {
      chore.due = nanos() + chore.period;
      chore.unfinished = true;
      chore.next = first;
      first = chore;
      chore.listed = true;
    }
    chore.promised = summonRunner(chore.due);
  }

  /** For the runner: runs a round of each chore that is due. */
  public final void runDue() {
    Chore head;
    synchronized (this) {
      head = first;
    }
    long now = nanos();
    for (Chore each = head; each != null; each = each.next) {
      if (now - each.due >= 0) {
        run(each);
      }
    }
  }

  private void run(Chore chore) {
    Chore.Work work = chore.work;
    try {
      chore.promised = false;
      chore.unfinished = work != null && work.run();
    } catch (Throwable e) {
      // The JVM's errors pass. Anything else would only repeat, so it waits for the next waking.
      chore.unfinished = e instanceof VirtualMachineError;
      report(e);
    } finally {
      long due = nanos() + chore.period;
      synchronized (this) {
        chore.due = due;
      }
    }
  }

  private static void report(Throwable failure) {
    try {
      Log.get().error("Background work failed", failure);
    } catch (Throwable _) {
      // Logging needs memory too.
    }
  }

  /** For the runner: drops the chores that are done, and returns the time until the next is due. */
  public final synchronized long nanosToNext() {
    long now = nanos();
    long soonest = NEVER;
    Chore before = null;
    for (Chore each = first, next; each != null; each = next) {
      next = each.next;
      if (each.isAwake()) {
        soonest = Math.min(soonest, Math.max(0, each.due - now));
        before = each;
        continue;
      }
      each.listed = false;
      each.next = null;
      if (before == null) {
        first = next;
      } else {
        before.next = next;
      }
    }
    return soonest;
  }
}
