package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.function.Predicate;

/**
 * Decides who waits and who is closed. It has no clock, thread or channel of its own.
 *
 * <p>A <i>holder</i> is a connection that holds memory. The <i>share</i> is the most that one may
 * hold and still read. A <i>pass</i> lets a few holders at a time read beyond it, so that messages
 * larger than the share are finished. The <i>gate</i> holds new requests back for the moment that
 * it takes to tell stalled writers from healthy ones.
 *
 * <pre>
 * live / limit   70%  the share applies, until live is below 62%
 *                80%  no passes for those who only feed write queues
 *                85%  stalled holders are closed, down to 75%; the gate may shut
 *                90%  the share is at its least, and there is one pass
 *                95%  holders are closed whether stalled or not, down to 85%
 * </pre>
 */
final class OverloadPolicy {
  static final int RESUME = 62;
  static final int PAUSE = 70;
  static final int RELIEVED = 75;
  static final int FEED = 80;
  static final int CLOSE = 85;
  static final int CROWDED = 90;
  static final int EVICT = 95;

  /** Longer than a round trip to most of the world. */
  static final long PATIENCE = MILLISECONDS.toNanos(250);

  /** The patience that is left once others have been kept waiting for all of the usual one. */
  static final long HURRIED = MILLISECONDS.toNanos(60);

  /** The patience where nothing is about to fail, but others cannot go on. */
  static final long STUCK = MILLISECONDS.toNanos(10_000);

  /** What a request or a health check holds. Such a connection is neither paused nor closed. */
  static final long SMALL = 16 << 10;

  /** Closing a gateway's upstream frees nothing while its bytes wait in another's write queue. */
  private static final Comparator<GuardAccount> WRITERS_THEN_LARGEST =
      Comparator.comparing(GuardAccount::writer).thenComparingLong(each -> each.bytes).reversed();

  private static final Comparator<GuardAccount> GUILTIEST =
      Comparator.comparingDouble(OverloadPolicy::guilt).reversed();

  /** Oldest first. */
  private final SequencedSet<GuardAccount> holders = new LinkedHashSet<>();

  volatile long share = Long.MAX_VALUE;
  volatile boolean gateShut;
  volatile boolean nearlyFull;

  private long gateShutAt;
  private boolean relieving;
  private long criticalAt;
  private final GuardPasses passes = new GuardPasses();

  // Sums over the holders, as of the last decision. Those with a verdict count only as leaving.
  private long held;
  private long queued;
  private long leaving;
  private long longestWait;
  private int count;

  /** Takes note of an account's latest sample. */
  void update(GuardAccount account) {
    if (account.bytes > 0) {
      holders.add(account);
    } else {
      holders.remove(account);
    }
  }

  void forget(GuardAccount account) {
    account.observe(0, 0, 0, false, false, false);
    holders.remove(account);
  }

  /** Sets the share, the gate, the passes and any verdicts. */
  void decide(long now, long live, long limit) {
    sum();
    long percent = limit / 100;
    // Where the application itself fills the heap, harming connections would cure nothing.
    boolean toBlame = held + leaving >= limit / 16;
    // Those far smaller than the rest are not what fills the heap, even if they have stalled.
    long guilty = Math.max(SMALL, Math.min(held / Math.max(count, 1) / 2, limit / 256));
    if (toBlame) {
      close(now, live, limit, guilty);
    }
    boolean shut =
        toBlame && live >= CLOSE * percent && any(each -> each.writer() && each.bytes >= guilty);
    if (shut && !gateShut) {
      gateShutAt = now;
    }
    gateShut = shut;
    nearlyFull = live >= EVICT * percent;
    boolean crowded = live >= CROWDED * percent;
    if (!toBlame || live < (share == Long.MAX_VALUE ? PAUSE : RESUME) * percent) {
      share = Long.MAX_VALUE;
    } else if (crowded) {
      share = SMALL;
    } else {
      share = Math.max(fairShare(live, percent), Math.max(SMALL, limit / 512));
    }
    int atOnce = crowded ? 1 : live >= CLOSE * percent ? 3 : live >= FEED * percent ? 6 : 8;
    passes.move(holders, now, new GuardPasses.Terms(share, queued, live < FEED * percent, atOnce));
  }

  /** An equal part of the room, tapering to nothing as the heap goes from 70% to 85%. */
  private long fairShare(long live, long percent) {
    if (longestWait > HURRIED) {
      return 0; // with a queue for passes, room is better spent on finishing than on beginning
    }
    long room = PAUSE * percent - Math.max(0, live - leaving - held);
    double taper = Math.clamp((CLOSE - (double) live / percent) / (CLOSE - PAUSE), 0, 1);
    return (long) (taper * room / Math.max(count, 1));
  }

  private void close(long now, long live, long limit, long guilty) {
    long percent = limit / 100;
    long excess = live - leaving - RELIEVED * percent;
    if (live - leaving >= CLOSE * percent) {
      relieving = true;
      criticalAt = now;
    }
    relieving &= excess > 0 && now - criticalAt <= PATIENCE;
    if (relieving) {
      boolean hurry = longestWait >= PATIENCE || (gateShut && now - gateShutAt >= PATIENCE);
      closeStalled(excess, guilty, hurry ? HURRIED : PATIENCE);
    } else if (live - leaving >= FEED * percent && longestWait >= STUCK) {
      closeStalled(excess, guilty, STUCK);
    }
    if (live - leaving >= EVICT * percent) {
      evict(live - leaving - CLOSE * percent, limit, each -> true, "the heap was nearly full");
    }
  }

  /**
   * Condemns holders for the sake of a request that was refused.
   *
   * @param inReach those whose memory can come back while the request waits
   * @return whether any of their memory is on its way back
   */
  boolean makeRoom(long bytes, long live, long limit, Predicate<GuardAccount> inReach) {
    sum();
    // A large request does not outrank many small ones that are going well.
    Predicate<GuardAccount> fair =
        inReach.and(each -> each.stalled >= HURRIED || each.bytes >= bytes / 2);
    long coming = bytesOf(inReach.and(each -> each.verdict != null));
    long spare = bytesOf(fair.and(OverloadPolicy::closable));
    // With scattered blocks a request may fail although the sums say that it fits.
    long missing = Math.max(bytes + live - limit, 1);
    if (held + leaving < limit / 16 || coming + spare < missing) {
      return false;
    }
    evict(missing + limit / 64 - coming, limit, fair, "a request for memory was about to fail");
    return true;
  }

  private void sum() {
    held = queued = leaving = longestWait = 0;
    count = 0;
    for (GuardAccount each : holders) {
      if (each.verdict != null) {
        leaving += each.bytes;
      } else {
        held += each.bytes;
        queued += each.queued;
        longestWait = Math.max(longestWait, each.waited);
        count++;
      }
    }
  }

  private boolean any(Predicate<GuardAccount> test) {
    return holders.stream().anyMatch(test);
  }

  private long bytesOf(Predicate<GuardAccount> test) {
    return holders.stream().filter(test).mapToLong(each -> each.bytes).sum();
  }

  private static boolean closable(GuardAccount account) {
    return account.verdict == null && account.bytes > SMALL;
  }

  private void closeStalled(long wanted, long guilty, long patience) {
    Predicate<GuardAccount> stalled =
        each -> each.bytes >= guilty && each.stalled >= Math.max(patience, 4 * each.longestGap);
    condemn(wanted, stalled, WRITERS_THEN_LARGEST, "the heap was running out");
  }

  /** The holder of a pass is spared within reason: it is the one that may finish a message. */
  private void evict(long wanted, long limit, Predicate<GuardAccount> eligible, String why) {
    Comparator<GuardAccount> passLast =
        Comparator.comparing(each -> each.pass && each.bytes < limit / 4);
    condemn(wanted, eligible, passLast.thenComparing(GUILTIEST), why);
  }

  /**
   * Bytes times time. A stall counts most, closing a writer frees most surely, and streams go
   * before their connection.
   */
  private static double guilt(GuardAccount account) {
    double time = 1e6 + account.sinceShrunk + 8.0 * account.stalled;
    return time * account.bytes * (account.writer() ? 4 : 1) / (account.shared ? 64 : 1);
  }

  private void condemn(
      long wanted, Predicate<GuardAccount> eligible, Comparator<GuardAccount> order, String why) {
    List<GuardAccount> candidates =
        holders.stream().filter(eligible.and(OverloadPolicy::closable)).sorted(order).toList();
    for (GuardAccount each : candidates) {
      if (wanted <= 0) {
        return;
      }
      each.verdict = conduct(each) + " when " + why;
      wanted -= each.bytes;
      leaving += each.bytes;
      held -= each.bytes;
    }
  }

  private static String conduct(GuardAccount account) {
    if (account.stalled < HURRIED) {
      return "it was among the largest and oldest holders";
    }
    return (account.writer() ? "its peer had read nothing for " : "it had made no progress for ")
        + NANOSECONDS.toMillis(account.stalled)
        + " ms";
  }
}
