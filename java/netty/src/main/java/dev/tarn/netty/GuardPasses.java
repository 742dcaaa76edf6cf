package dev.tarn.netty;

import static dev.tarn.netty.OverloadPolicy.PATIENCE;
import static dev.tarn.netty.OverloadPolicy.SMALL;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;

/**
 * The part of the {@link OverloadPolicy} that prevents deadlock. A paused holder may need more
 * bytes before it can release any, so the paused take turns to read beyond the share.
 *
 * <p>A turn lasts until its holder has finished or stalled. Shorter ones would fill the heap with
 * halves of messages.
 */
final class GuardPasses {
  /** A holder that has read next to nothing for this long keeps its pass, but holds nobody up. */
  static final long QUIET = MILLISECONDS.toNanos(50);

  /** A feeder gets a pass only if its bytes have not drained for this long. */
  static final long FEEDER_REST = MILLISECONDS.toNanos(1000);

  /**
   * What the state of the heap allows.
   *
   * @param queued the queued writes of all holders
   * @param mayFeed whether there is room for bytes that only go into write queues
   * @param atOnce how many passes may be in use
   */
  record Terms(long share, long queued, boolean mayFeed, int atOnce) {}

  private final List<Pass> passes = new ArrayList<>();
  private int turn;

  void move(SequencedSet<GuardAccount> holders, long now, Terms terms) {
    passes.sort(Comparator.comparingLong(each -> -each.holder.bytes));
    int free = terms.atOnce;
    for (Pass each : passes) {
      boolean valid = each.isValid(now, terms);
      each.holder.pass = valid && (now - each.grewAt >= QUIET || free-- > 0);
    }
    passes.removeIf(each -> !each.holder.pass);
    for (; free > 0 && terms.share != Long.MAX_VALUE; free--) {
      Optional<GuardAccount> next = next(holders, terms);
      if (next.isEmpty()) {
        return;
      }
      next.get().pass = true;
      passes.add(new Pass(next.get(), now, terms.queued));
      turn = (turn + 1) % 3;
    }
  }

  /** The newest is likeliest to be healthy, the largest frees most, the oldest must not starve. */
  private Optional<GuardAccount> next(SequencedSet<GuardAccount> holders, Terms terms) {
    var wanting =
        (turn == 0 ? holders.reversed() : holders).stream().filter(each -> wants(each, terms));
    return turn == 1
        ? wanting.max(Comparator.comparingLong(each -> each.bytes))
        : wanting.findFirst();
  }

  private static boolean wants(GuardAccount account, Terms terms) {
    return account.waiting
        && !account.pass
        && account.verdict == null
        && account.bytes > terms.share
        && (!feeds(account, terms) || (terms.mayFeed && account.sinceShrunk >= FEEDER_REST));
  }

  /** If all write queues together are far smaller than a holding, it is not in them. */
  private static boolean feeds(GuardAccount account, Terms terms) {
    return account.feeder && terms.queued >= account.bytes / 4;
  }

  private static final class Pass {
    final GuardAccount holder;
    long grewAt;
    private long grewTo;
    private final long bytesAtStart;
    private final long queuedAtStart;

    Pass(GuardAccount holder, long now, long queued) {
      this.holder = holder;
      grewTo = bytesAtStart = holder.bytes;
      queuedAtStart = queued;
      grewAt = now;
    }

    boolean isValid(long now, Terms terms) {
      long growth = holder.bytes - bytesAtStart;
      if (growth > SMALL) {
        holder.feeder = terms.queued - queuedAtStart >= growth / 2;
      }
      // A trickle does not count, or one byte at a time would keep the others waiting for ever.
      if (holder.bytes - grewTo >= SMALL) {
        grewTo = holder.bytes;
        grewAt = now;
      }
      return holder.bytes > terms.share
          && holder.verdict == null
          && (terms.mayFeed || !feeds(holder, terms))
          && now - grewAt < PATIENCE;
    }
  }
}
