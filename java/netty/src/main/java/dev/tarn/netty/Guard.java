package dev.tarn.netty;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.Pressure;
import io.netty.channel.Channel;
import io.netty.util.concurrent.FastThreadLocal;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One heap's guard: it joins the event loops to the policy and to the allocators.
 *
 * <p>Each {@link GuardLoop} samples, pauses and closes its own connections only. Loops meet in the
 * policy, under the policy's monitor, and no handler or channel operation runs while that is held.
 *
 * <p>The guard sleeps until a sixteenth of the limit is live. Until then it is in no pipeline and
 * counts nothing, so about that much may be held without its knowing by whom.
 */
final class Guard implements Overseer {
  /** A guard is kept by the allocators that it oversees. */
  private static final Map<NativeHeap, WeakReference<Guard>> GUARDS = new WeakHashMap<>();

  /** A sleeping guard leaves smaller buffers to the pressure listener. */
  private static final int NOTICED = 1024;

  /** A refused request waits for other loops in this many steps, of this length. */
  private static final int ATTEMPTS = 200;

  private static final long STEP = MILLISECONDS.toNanos(1);

  /** Loops keep sampling this long after a refusal, so that the next one is judged at once. */
  private static final long ALERT = MILLISECONDS.toNanos(1000);

  final NativeHeap heap;
  final OverloadPolicy policy = new OverloadPolicy();

  private final FastThreadLocal<GuardLoop> ownLoop = new FastThreadLocal<>();
  private final List<GuardLoop> loops = new CopyOnWriteArrayList<>();
  private final Consumer<Pressure> listener = this::pressureChanged;
  private volatile boolean awake;
  private volatile long alertUntil;

  private Guard(NativeHeap heap) {
    this.heap = heap;
    alertUntil = System.nanoTime();
  }

  static Guard of(TarnByteBufAllocator allocator) {
    NativeHeap heap = allocator.heap();
    synchronized (GUARDS) {
      WeakReference<Guard> known = GUARDS.get(heap);
      Guard guard = known == null ? null : known.get();
      if (guard == null) {
        guard = new Guard(heap);
        GUARDS.put(heap, new WeakReference<>(guard));
      }
      allocator.oversee(guard);
      return guard;
    }
  }

  /** Called on the channel's event loop. */
  GuardLoop loopOf(Channel channel) {
    GuardLoop loop = ownLoop.getIfExists();
    if (loop == null) {
      loop = new GuardLoop(this, channel.eventLoop());
      ownLoop.set(loop);
      synchronized (loops) {
        if (loops.isEmpty()) {
          heap.addPressureListener(listener);
        }
        loops.add(loop);
      }
      loop.check();
    }
    return loop;
  }

  /** With no connection left, neither the thread nor the heap refers to these classes. */
  void retire(GuardLoop loop) {
    ownLoop.remove();
    synchronized (loops) {
      loops.remove(loop);
      if (loops.isEmpty()) {
        heap.removePressureListener(listener);
      }
    }
  }

  boolean isAwake() {
    return awake;
  }

  boolean isAlert() {
    return alertUntil - System.nanoTime() > 0;
  }

  /** How full the heap is. */
  record Level(long live, long limit) {
    boolean reaches(int percent) {
      return live >= limit / 100 * percent;
    }
  }

  /** Reads the heap's level, and wakes the guard or puts it to sleep. Any thread. */
  Level measure() {
    HeapStats stats;
    try {
      stats = heap.stats();
    } catch (IllegalStateException closed) {
      return new Level(0, Long.MAX_VALUE);
    }
    long live = stats.liveBytes();
    boolean needed = live >= stats.limitBytes() / (awake ? 32 : 16);
    if (needed != awake) {
      awake = needed;
      if (needed) {
        pokeAll();
      }
    }
    return new Level(live + stats.metadataBytes(), stats.limitBytes());
  }

  private void pressureChanged(Pressure pressure) {
    if (pressure != Pressure.NORMAL) {
      pokeAll();
    }
  }

  void pokeAll() {
    loops.forEach(GuardLoop::poke);
  }

  @Override
  public @Nullable Payer payer(int bytes) {
    if (bytes < NOTICED && !awake) {
      return null;
    }
    GuardLoop loop = ownLoop.getIfExists();
    return loop == null ? null : loop.allocating(bytes);
  }

  @Override
  public boolean makeRoom(int bytes, int attempt) {
    if (loops.isEmpty() || attempt >= ATTEMPTS) {
      return false;
    }
    Level level = measure();
    if (!awake || bytes > level.limit) {
      return false;
    }
    alertUntil = System.nanoTime() + ALERT;
    GuardLoop own = ownLoop.getIfExists();
    boolean unheard = loops.stream().anyMatch(each -> !each.equals(own) && !each.isSampling());
    boolean coming;
    if (own != null) {
      coming = own.makeRoom(bytes, level);
    } else {
      synchronized (policy) {
        coming = policy.makeRoom(bytes, level.live, level.limit, each -> true);
      }
    }
    if (!coming && !(unheard && attempt < ATTEMPTS / 10)) {
      return false;
    }
    pokeAll();
    if (own == null || measure().live >= level.live) {
      LockSupport.parkNanos(STEP);
    }
    return true;
  }
}
