package dev.tarn;

import dev.tarn.internal.events.Log;
import dev.tarn.internal.policy.Chore;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.Schedule;
import dev.tarn.internal.report.Tether;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes an open heap known to tools, without keeping it alive. JMX and Flight Recorder hear of it
 * from a chore, so that the heap's start waits for neither.
 */
final class Exposure implements Chore.Work {
  private static final Set<NativeHeap> OPEN = Collections.newSetFromMap(new WeakHashMap<>());

  /** Not the control thread, because JMX takes locks and calls an application's listeners. */
  private static final Schedule PUBLISHER = Clock.system().newSchedule("tarn-publisher");

  private static final Duration PERIOD = Duration.ofMillis(250);

  /**
   * How long an application has to make the platform's MBean server itself. Making it starts
   * java.util.logging, after which an application can no longer choose its own LogManager.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private final NativeHeap heap;
  private final Chore chore = new Chore(PUBLISHER, PERIOD, this);
  private final long opened = System.nanoTime();
  private volatile @Nullable Tether tether;
  private volatile boolean closed;

  private Exposure(NativeHeap heap) {
    this.heap = heap;
  }

  /** A heap in simulated time has no thread, so only {@link #all} knows of it. */
  static Exposure open(NativeHeap heap, Clock clock) {
    Exposure exposure = new Exposure(heap);
    synchronized (OPEN) {
      OPEN.add(heap);
    }
    if (clock.equals(Clock.system())) {
      exposure.chore.wake();
    }
    return exposure;
  }

  static List<NativeHeap> all() {
    synchronized (OPEN) {
      return List.copyOf(OPEN);
    }
  }

  @Override
  public boolean run() {
    Tether tied = tether;
    try {
      if (tied == null) {
        tied = new Tether();
        tether = tied;
        if (hasModule("jdk.jfr")) {
          PeriodicEvents.register(heap, tied);
        }
      }
      if (hasModule("java.management")) {
        if (System.nanoTime() - opened < PATIENCE.toNanos() && !Beans.serverExists()) {
          return true;
        }
        Beans.register(heap, tied);
      }
    } catch (Exception | LinkageError e) {
      Log.get().warn("A heap could not be published to JMX or Flight Recorder", e);
    } finally {
      if (closed) {
        close(); // the first may have come too early to see these registrations
      }
    }
    return false;
  }

  private static boolean hasModule(String name) {
    return ModuleLayer.boot().findModule(name).isPresent();
  }

  void close() {
    closed = true;
    chore.cancel();
    synchronized (OPEN) {
      OPEN.remove(heap);
    }
    Tether tied = tether;
    if (tied != null) {
      tied.cut();
    }
  }
}
