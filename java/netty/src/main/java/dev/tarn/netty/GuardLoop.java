package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.tarn.netty.Guard.Level;
import io.netty.channel.EventLoop;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The guard's part on one event loop. Only that loop's thread calls it, except where stated.
 *
 * <p>It acts at ticks, which run only under pressure, and between reads, because one turn of the
 * loop can fill a small heap before any task runs.
 */
final class GuardLoop {
  /** Sampling starts here, so that the stalled are known by the time that it matters. */
  private static final int WATCHFUL = 50;

  private static final long FAST_TICK = MILLISECONDS.toNanos(5);
  private static final long SLOW_TICK = MILLISECONDS.toNanos(25);

  /** With many connections ticks come less often, and so take a few percent of the loop's time. */
  private static final long TICK_PER_CONNECTION = 2000;

  final Guard guard;
  final EventLoop executor;

  /** The connection whose read is going through its pipeline. New buffers are charged to it. */
  @Nullable GuardSocket reading;

  private final Thread thread = Thread.currentThread();
  private final Set<GuardTap> taps = new LinkedHashSet<>();
  private final Set<GuardTap> blocked = new LinkedHashSet<>();
  private boolean armed;
  private long untilCheck;
  private boolean lookDue;
  private long liveAtLook;
  private long tickedAt;
  private @Nullable Future<?> nextTick;
  private volatile boolean sampling;

  /** Two threads may both see it false, which costs one task more. */
  private volatile boolean poked;

  GuardLoop(Guard guard, EventLoop executor) {
    this.guard = guard;
    this.executor = executor;
  }

  /** Any thread. */
  @SuppressWarnings("ReferenceEquality")
  boolean isCurrent() {
    return Thread.currentThread() == thread;
  }

  /** Any thread: whether the policy has recent figures for this loop's connections. */
  boolean isSampling() {
    return sampling;
  }

  /** Any thread. */
  boolean has(GuardTap tap) {
    return isCurrent() && taps.contains(tap);
  }

  void add(GuardTap tap) {
    taps.add(tap);
    if (armed) {
      tap.arm();
    }
  }

  void remove(GuardTap tap) {
    if (!taps.remove(tap)) {
      return;
    }
    blocked.remove(tap);
    if (sampling) {
      synchronized (guard.policy) {
        guard.policy.forget(tap.account);
      }
    }
    if (taps.isEmpty()) {
      if (nextTick != null) {
        nextTick.cancel(false);
      }
      guard.retire(this);
    }
  }

  void block(GuardTap tap) {
    if (blocked.add(tap) && nextTick == null) {
      poke();
    }
  }

  void unblock(GuardTap tap) {
    blocked.remove(tap);
  }

  /** Counts a buffer, and returns who pays for it. */
  @Nullable Payer allocating(int bytes) {
    untilCheck -= bytes;
    if (untilCheck < 0) {
      check();
    }
    return reading;
  }

  /** It may run inside an allocation, so it calls no handler. */
  void check() {
    Level level = measure();
    if (level.reaches(WATCHFUL) && nextTick == null) {
      poke();
    }
    if (level.reaches(OverloadPolicy.PAUSE)
        && Math.abs(level.live() - liveAtLook) >= level.limit() / 128) {
      lookDue = true;
    }
  }

  private Level measure() {
    Level level = guard.measure();
    // Lower down there is more room to overshoot, and checks can be rarer.
    untilCheck = level.limit() / (level.reaches(WATCHFUL) ? 256 : 64);
    if (armed != guard.isAwake()) {
      armed = !armed;
      if (armed) {
        List.copyOf(taps).forEach(GuardTap::arm);
      }
    }
    return level;
  }

  /**
   * It leaves closings to a tick. Epoll may still have an event in hand for a closed descriptor,
   * and would give it to the next socket with that number, which a gateway opens at once.
   */
  void betweenReads() {
    if (lookDue) {
      look(0, measure());
      poke();
    }
  }

  /** Any thread: asks for a tick soon. */
  void poke() {
    if (!poked) {
      poked = true;
      onLoop(
          () -> {
            poked = false;
            tick();
          });
    }
  }

  /** Any thread. */
  void onLoop(Runnable task) {
    try {
      executor.execute(task);
    } catch (RejectedExecutionException shutDown) {
      // A loop that has shut down has closed its connections.
    }
  }

  private void tick() {
    if (nextTick != null) {
      nextTick.cancel(false);
      nextTick = null;
    }
    if (taps.isEmpty()) {
      return;
    }
    Level level = measure();
    if (!level.reaches(WATCHFUL - 8) && blocked.isEmpty() && !guard.isAlert()) {
      stopSampling(level);
      return;
    }
    boolean pressed = level.reaches(OverloadPolicy.RESUME) || !blocked.isEmpty();
    long period = Math.max(pressed ? FAST_TICK : SLOW_TICK, taps.size() * TICK_PER_CONNECTION);
    nextTick = executor.schedule(this::tick, period, NANOSECONDS);
    long now = System.nanoTime();
    // Nobody can make progress while this loop is held up, so a late tick counts for little.
    long elapsed = sampling ? Math.min(now - tickedAt, Math.max(period, SLOW_TICK)) : 0;
    tickedAt = now;
    look(elapsed, level);
    condemned().forEach(GuardTap::close);
    // Other loops resume theirs too, and all of them together must not use up the room.
    long budget = Math.clamp((level.limit() - level.live()) / 16, 1, level.limit() / 32);
    resume(level.reaches(OverloadPolicy.PAUSE) ? budget : Long.MAX_VALUE);
  }

  private void stopSampling(Level level) {
    synchronized (guard.policy) {
      if (sampling) {
        taps.forEach(tap -> guard.policy.forget(tap.account));
      }
      guard.policy.decide(System.nanoTime(), level.live(), level.limit());
    }
    sampling = false;
  }

  private void look(long elapsed, Level level) {
    lookDue = false;
    liveAtLook = level.live();
    synchronized (guard.policy) {
      sample(elapsed);
      // Measured again, since another loop may have freed much while this one waited.
      guard.policy.decide(System.nanoTime(), guard.measure().live(), level.limit());
    }
  }

  private void sample(long elapsed) {
    for (GuardTap tap : taps) {
      boolean wasHolder = tap.account.bytes > 0;
      tap.sample(elapsed);
      if (wasHolder != tap.account.bytes > 0) {
        guard.policy.update(tap.account);
      }
    }
    sampling = true;
  }

  private List<GuardTap> condemned() {
    List<GuardTap> condemned = new ArrayList<>();
    for (GuardTap tap : taps) {
      if (tap.account.verdict != null) {
        condemned.add(tap);
      }
    }
    return condemned;
  }

  void resumeThoseThatAreOver() {
    blocked.stream().filter(GuardTap::isOver).toList().forEach(GuardTap::resume);
  }

  /** Each connection that resumes reads at least once, so only so many do at a time. */
  private void resume(long budget) {
    for (GuardTap tap : List.copyOf(blocked)) {
      if ((budget > 0 || tap.account.pass) && tap.mayResume()) {
        budget -= tap.resume();
      }
    }
  }

  /**
   * Runs inside a refused allocation. Of this loop's memory only queued writes can come back in
   * time, since handlers release the rest in a later task.
   */
  boolean makeRoom(int bytes, Level level) {
    boolean mayClose =
        StackWalker.getInstance().walk(all -> all.noneMatch(GuardLoop::forbidsClosing));
    Set<GuardAccount> outOfReach = new HashSet<>();
    boolean coming;
    synchronized (guard.policy) {
      sample(0);
      for (GuardTap tap : taps) {
        if (tap.account.bytes > 0 && !(mayClose && tap.account.writer() && !tap.isReading())) {
          outOfReach.add(tap.account);
        }
      }
      coming =
          guard.policy.makeRoom(
              bytes, level.live(), level.limit(), each -> !outOfReach.contains(each));
    }
    poke();
    condemned().stream().filter(tap -> !outOfReach.contains(tap.account)).forEach(GuardTap::close);
    return coming;
  }

  /**
   * Whether an allocation from this frame must close nothing. A closing runs listeners, and what
   * they wrote would overtake a TLS record or an HTTP/2 frame in the making. A transport that asks
   * for a read buffer goes on to use its descriptor, which by then could be another socket's.
   */
  private static boolean forbidsClosing(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return type.endsWith("Http2FrameWriter")
        || (type.endsWith(".SslHandler") && frame.getMethodName().startsWith("wrap"))
        || (type.contains("RecvByteBufAllocator") && frame.getMethodName().equals("allocate"));
  }
}
