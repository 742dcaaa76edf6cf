package dev.tarn.internal.sampling;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.joining;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.util.HashMap;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The allocation site of every live block of one heap, for full leak tracking. */
public final class BlockTracer {
  private final long zone;
  private final Map<Long, AllocationSite> sites = new ConcurrentHashMap<>();

  public BlockTracer(long zone) {
    this.zone = zone;
  }

  public void allocated(long address) {
    sites.put(address, new AllocationSite());
  }

  /** A block that grows keeps the site where it was first allocated. */
  public void moved(long from, long to) {
    sites.computeIfPresent(to, (_, here) -> sites.getOrDefault(from, here));
  }

  /** Comes before the free, after which another thread may get the same address. */
  public void freeing(long address) {
    sites.remove(address);
  }

  /** The live blocks, grouped by site, most bytes first. */
  public String describe() {
    Map<String, LongSummaryStatistics> groups = new HashMap<>();
    sites.forEach(
        (address, site) -> {
          long size =
              Math.max(
                  tarn_h.tarn_block_size(zone, address), tarn_h.tarn_owned_size(zone, address));
          if (size > 0) {
            groups.computeIfAbsent(site.frames(), _ -> new LongSummaryStatistics()).accept(size);
          }
        });
    return groups.entrySet().stream()
        .sorted(comparingLong(group -> -group.getValue().getSum()))
        .map(
            group ->
                "\n"
                    + group.getValue().getCount()
                    + " block(s) of "
                    + group.getValue().getSum()
                    + " bytes in all, allocated"
                    + group.getKey())
        .collect(joining());
  }
}
