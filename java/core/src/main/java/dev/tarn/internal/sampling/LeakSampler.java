package dev.tarn.internal.sampling;

import dev.tarn.internal.events.Events;
import dev.tarn.internal.events.Log;
import dev.tarn.internal.policy.Chore;
import dev.tarn.internal.policy.Clock;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Watches a sample of one heap's handles, and logs those that are collected without being closed.
 * It never frees their blocks, whose addresses the kernel may still hold, and never asks for a GC.
 *
 * <p>The cost is bounded by time: after a batch of samples it disarms for a pause, during which an
 * allocation pays for one load. While armed it picks at random, at odds that stretch a batch over
 * about as long as the pause, so that no position in a request or a burst is favoured.
 */
public final class LeakSampler implements Chore.Work {
  private static final int BATCH = 40;
  private static final Duration PAUSE = Duration.ofMillis(100);
  private static final int MIN_ODDS = 4;
  private static final int MAX_ODDS = 1024;

  /** Bounds the Java memory that samples of long-lived handles take, at about 1 KiB each. */
  private static final int MAX_SAMPLES = 8192;

  private static final int MAX_SITES = 1024;

  private final String heapName;
  private final boolean watchAll;
  private final Set<Sample> samples = ConcurrentHashMap.newKeySet();
  private final ReferenceQueue<Watch> collected = new ReferenceQueue<>();
  private final AtomicInteger leftInBatch = new AtomicInteger(BATCH);
  private final AtomicLong leaks = new AtomicLong();

  /** Under its own monitor. */
  private final Map<String, Long> leaksBySite = new HashMap<>();

  private final Clock clock;
  private final Chore rearming;
  private final Consumer<Boolean> setArmed;

  /** One offer in this many is picked. */
  private volatile int odds = MIN_ODDS;

  private volatile long lastRearmed;

  /** The caller keeps the armed flag, where its fast path finds it in one load. */
  public LeakSampler(String heapName, boolean watchAll, Clock clock, Consumer<Boolean> setArmed) {
    this.setArmed = setArmed;
    this.heapName = heapName;
    this.watchAll = watchAll;
    this.clock = clock;
    rearming = new Chore(clock.control(), PAUSE, this);
    lastRearmed = clock.nanos();
    setArmed.accept(true);
  }

  /** An idle heap has no thread that would report, so this does. */
  public long leaks() {
    report();
    return leaks.get();
  }

  /** Call it while armed. */
  public @Nullable Watch offer(String kind) {
    if (!watchAll) {
      if (ThreadLocalRandom.current().nextInt(odds) != 0) {
        return null;
      }
      int left = leftInBatch.decrementAndGet();
      if (left <= 0) {
        setArmed.accept(false);
        rearming.wake();
      }
      if (left < 0) {
        return null;
      }
    }
    return new Watch(kind, new AllocationSite());
  }

  /** Ends the pause. */
  @Override
  public boolean run() {
    for (Iterator<Sample> each = samples.iterator();
        samples.size() > MAX_SAMPLES && each.hasNext(); ) {
      each.next().forget();
    }
    long now = clock.nanos();
    odds =
        Math.clamp(
            odds * 2L * PAUSE.toNanos() / Math.max(1, now - lastRearmed), MIN_ODDS, MAX_ODDS);
    lastRearmed = now;
    leftInBatch.set(BATCH);
    setArmed.accept(true);
    return false;
  }

  /** Logs the leaks that the GC has found: each site at once, and again when its count doubles. */
  public void report() {
    if (clock.nanos() - lastRearmed > 10 * PAUSE.toNanos()) {
      odds = MIN_ODDS; // the load has fallen, and this batch would take too long
    }
    if (leftInBatch.get() <= 0) {
      rearming.wake(); // in case an error kept the last pick from it
    }
    Map<String, Long> found = new HashMap<>();
    while (collected.poll() instanceof Sample sample) {
      if (samples.remove(sample)) {
        found.merge(sample.kind + ", allocated" + sample.site.frames(), 1L, Long::sum);
      }
    }
    for (Map.Entry<String, Long> each : found.entrySet()) {
      announce(each.getKey(), each.getValue());
    }
  }

  private void announce(String site, long count) {
    long total;
    synchronized (leaksBySite) {
      if (leaksBySite.size() > MAX_SITES) {
        leaksBySite.clear();
      }
      total = leaksBySite.merge(site, count, Long::sum);
    }
    if (Long.highestOneBit(total) > total - count) {
      Log.get()
          .error(
              "LEAK in heap '{}': {} watched handle(s) were garbage-collected without being"
                  + " released, and their memory is lost. Each was a {}",
              heapName,
              total,
              site);
    }
    Events.leak(heapName, count, site);
    leaks.addAndGet(count);
  }

  /** Stands for one sampled handle, which alone must keep it. */
  public final class Watch {
    private final Sample sample;

    private Watch(String kind, AllocationSite site) {
      sample = new Sample(this, kind, site);
      samples.add(sample);
    }

    /** Says that the handle was closed. */
    public void close() {
      try {
        sample.forget();
      } finally {
        Reference.reachabilityFence(this);
      }
    }
  }

  private final class Sample extends PhantomReference<Watch> {
    private final String kind;
    private final AllocationSite site;

    private Sample(Watch watch, String kind, AllocationSite site) {
      super(watch, collected);
      this.kind = kind;
      this.site = site;
    }

    void forget() {
      samples.remove(this);
      clear();
    }
  }
}
