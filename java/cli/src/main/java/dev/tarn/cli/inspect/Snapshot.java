package dev.tarn.cli.inspect;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tarn.HeapProfile;
import dev.tarn.spi.Text;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** One heap of another JVM at one moment, read back from {@code HeapMap.toJson()}. */
record Snapshot(String json, Figures figures, HeapProfile profile) {
  record Figures(
      long liveBytes,
      long liveBlocks,
      long cachedBytes,
      long metadataBytes,
      long committedBytes,
      long limitBytes,
      String pressure,
      long failures,
      long leaks) {}

  record Data(String name, String takenAt, Figures figures, List<HeapProfile.Holder> holders) {}

  static Snapshot parse(String json) throws IOException {
    Data data = JSON.std.beanFrom(Data.class, json);
    Instant takenAt = Instant.parse(data.takenAt);
    return new Snapshot(
        json,
        data.figures,
        new HeapProfile(data.name, takenAt, data.figures.liveBytes, data.holders));
  }

  String name() {
    return profile.heap();
  }

  long heldBytes() {
    return profile.holders().stream().mapToLong(HeapProfile.Holder::bytes).sum();
  }

  String describeFigures() {
    return String.format(
        Locale.ROOT,
        """
        Heap '%s'
          live %s in %,d blocks + cached %s + metadata %s = committed %s
          limit %s, pressure %s, failures %,d, leaks %,d
        """,
        Text.printable(name()),
        Text.size(figures.liveBytes),
        figures.liveBlocks,
        Text.size(figures.cachedBytes),
        Text.size(figures.metadataBytes),
        Text.size(figures.committedBytes),
        Text.size(figures.limitBytes),
        figures.pressure.toLowerCase(Locale.ROOT),
        figures.failures,
        figures.leaks);
  }
}
