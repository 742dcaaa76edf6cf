package dev.tarn;

import static java.util.Map.entry;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tarn.HeapMap.Extent;
import dev.tarn.HeapProfile.Holder;
import dev.tarn.HeapProfile.Site;
import dev.tarn.internal.report.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A map as the data that the heap page and {@code tarn inspect} read. It holds no address. */
final class HeapJson {
  private HeapJson() {}

  static String of(HeapMap map) {
    var regions =
        map.extents().stream().collect(groupingBy(Extent::region, LinkedHashMap::new, toList()));
    return Json.of(
        Map.of(
            "name", map.name(),
            "takenAt", map.profile().takenAt(),
            "figures", figures(map.stats()),
            "ages", HeapProfile.AGES,
            "holders", map.profile().holders().stream().map(HeapJson::holder).toList(),
            "regions", regions.values().stream().map(HeapJson::region).toList()));
  }

  private static Map<String, Object> figures(HeapStats stats) {
    return Map.ofEntries(
        entry("liveBlocks", stats.liveBlocks()),
        entry("liveBytes", stats.liveBytes()),
        entry("cachedBytes", stats.cachedBytes()),
        entry("metadataBytes", stats.metadataBytes()),
        entry("committedBytes", stats.committedBytes()),
        entry("limitBytes", stats.limitBytes()),
        entry("returnedBytes", stats.returnedBytes()),
        entry("allocations", stats.allocations()),
        entry("frees", stats.frees()),
        entry("pressure", stats.pressure()),
        entry("pauses", stats.pauses()),
        entry("closings", stats.closings()),
        entry("failures", stats.failures()),
        entry("leaks", stats.leaks()));
  }

  private static Map<String, Object> holder(Holder holder) {
    return Map.of(
        "name", holder.name(),
        "kind", holder.kind(),
        "bytes", holder.bytes(),
        "blocks", holder.blocks(),
        "leakedBytes", holder.leakedBytes(),
        "samples", holder.samples(),
        "bytesByAge", holder.bytesByAge(),
        "channels", holder.channels(),
        "sites", holder.sites().stream().map(HeapJson::site).toList());
  }

  private static Map<String, Object> site(Site site) {
    return Map.of("frames", site.frames(), "bytes", site.bytes(), "blocks", site.blocks());
  }

  private static Map<String, Object> region(List<Extent> extents) {
    Extent last = extents.getLast();
    return Map.of(
        "size", last.address() + last.size() - last.region(),
        "nodes", last.nodeHeaders(),
        "extents", extents.stream().map(HeapJson::extent).toList());
  }

  /** A list, because a large heap has tens of thousands. */
  private static List<Number> extent(Extent extent) {
    return List.of(
        extent.address() - extent.region(),
        extent.size(),
        extent.committedBytes(),
        extent.blockSize(),
        extent.blocks(),
        extent.liveBlocks());
  }
}
