package dev.tarn.internal.sampling;

import dev.tarn.internal.events.Events;
import dev.tarn.internal.events.Log;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Logs the sampled handles that were collected without being closed: each site at once, and again
 * when its count doubles. It never frees their blocks, whose addresses the kernel may still hold.
 */
final class LeakReports {
  private static final int MAX_SITES = 1024;

  private final String heapName;
  private final AtomicLong leaks = new AtomicLong();

  /** Under its own monitor. */
  private final Map<List<Object>, Long> leaksBySite = new HashMap<>();

  LeakReports(String heapName) {
    this.heapName = heapName;
  }

  long count() {
    return leaks.get();
  }

  void announce(List<Sighting> found) {
    Map<List<Object>, List<Sighting>> groups = new HashMap<>();
    for (Sighting each : found) {
      List<Object> site = List.of(each.kind(), each.handler(), each.kept(), each.allocated());
      groups.computeIfAbsent(site, _ -> new ArrayList<>()).add(each);
    }
    groups.forEach((site, group) -> announce(site, describe(group.getLast()), group.size()));
  }

  private void announce(List<Object> site, String text, long count) {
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
              Log.printable(heapName),
              total,
              text);
    }
    Events.leak(heapName, count, text);
    leaks.addAndGet(count);
  }

  private static String describe(Sighting leak) {
    StringBuilder text = new StringBuilder(leak.kind());
    if (!leak.handler().isEmpty()) {
      text.append(" that last reached ").append(Log.printable(leak.handler()));
      text.append(", on a channel such as ").append(Log.printable(leak.channel()));
    }
    if (!leak.kept().isEmpty()) {
      text.append(", last retained or sliced").append(Frames.text(Frames.fromHolder(leak.kept())));
    }
    text.append(leak.kept().isEmpty() ? ", allocated" : "\nand allocated");
    return text.append(Frames.text(leak.allocated())).toString();
  }
}
