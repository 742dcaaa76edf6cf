package dev.tarn.internal.sampling;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** One heap's samples whose blocks are still live, in bounded memory, and their sites. */
final class Samples {
  /** At most so many keep a captured call stack. */
  private static final int MAX_UNNAMED = 512;

  final ReferenceQueue<Sample.Referent> dropped = new ReferenceQueue<>();
  private final int capacity;

  /** Under its own monitor. A site lasts as long as a sample has it. */
  private final Map<Site, WeakReference<Site>> sites = new WeakHashMap<>();

  // Under the monitor. The list is a ring through `head`, and no call lies inside a change to it.
  private final Sample head;
  private int count;
  private @Nullable Sample @Nullable [] unnamed;
  private int nextUnnamed;

  Samples(int capacity) {
    this.capacity = capacity;
    head = new Sample(null, dropped, new Site(this, "", false, null, List.of()), 0, 0, 0);
    head.previous = head;
    head.next = head;
  }

  Site intern(Site site) {
    synchronized (sites) {
      WeakReference<Site> known = sites.get(site);
      Site same = known != null ? known.get() : null;
      if (same == null) {
        sites.put(site, new WeakReference<>(site));
      }
      return same != null ? same : site;
    }
  }

  @SuppressWarnings("NullAway") // the head always has neighbours
  void add(Sample sample) {
    nameLater(sample);
    synchronized (this) {
      if (count >= capacity) {
        thin();
      }
      sample.next = head;
      sample.previous = head.previous;
      head.previous.next = sample;
      head.previous = sample;
      count++;
    }
  }

  /** Names the sites of an earlier sample in exchange, if that one still lasts. */
  void nameLater(Sample sample) {
    Sample oldest;
    synchronized (this) {
      if (unnamed == null) {
        unnamed = new Sample[MAX_UNNAMED];
      }
      oldest = unnamed[nextUnnamed];
      unnamed[nextUnnamed] = sample;
      nextUnnamed = (nextUnnamed + 1) % MAX_UNNAMED;
    }
    if (oldest != null && oldest.next != null) {
      oldest.nameSites();
    }
  }

  /** A capture keeps the classes of its frames, so an idle heap must have none. */
  void nameAll() {
    @Nullable Sample[] all;
    synchronized (this) {
      all = unnamed;
      unnamed = null;
    }
    for (int i = 0; all != null && i < all.length; i++) {
      Sample each = all[i];
      if (each != null && each.next != null) {
        each.nameSites();
      }
    }
  }

  synchronized void remove(Sample sample) {
    Sample previous = sample.previous;
    Sample next = sample.next;
    if (previous != null && next != null) {
      previous.next = next;
      next.previous = previous;
      sample.previous = null;
      sample.next = null;
      count--;
    }
  }

  synchronized boolean contains(Sample sample) {
    return sample.next != null;
  }

  synchronized List<Sample> all() {
    List<Sample> all = new ArrayList<>(count);
    Sample each = head.next;
    for (int left = count; left > 0 && each != null; left--, each = each.next) {
      all.add(each);
    }
    return all;
  }

  /**
   * Drops half or more. Each stays with a chance that grows with its share of the estimated bytes
   * and blocks, and then weighs more by as much, so no estimate is biased.
   */
  private void thin() {
    List<Sample> all = all();
    double blocks = 0;
    double bytes = 1;
    for (Sample each : all) {
      blocks += each.weight;
      bytes += (double) each.weight * each.size;
    }
    for (Sample each : all) {
      double chance = capacity / 4.0 * each.weight * (1 / blocks + each.size / bytes);
      if (ThreadLocalRandom.current().nextDouble() < chance) {
        each.weight /= (float) Math.min(1, chance);
      } else {
        remove(each);
        Sample.Referent referent = each.get();
        if (referent != null) {
          referent.forget();
        }
      }
    }
  }
}
