package dev.tarn.bench.report;

import static java.util.Comparator.comparingDouble;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tarn.bench.harness.Row;
import dev.tarn.bench.harness.Timer;
import dev.tarn.bench.harness.Timer.Figures;
import dev.tarn.bench.harness.Timer.Forks;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Times rows, and prints one table for each family. */
public final class RowBench {
  private RowBench() {}

  /** Returns each row's ratio, by its name. */
  public static Map<String, Double> run(List<Row> rows, Timer timer) throws Exception {
    Map<String, Double> results = new LinkedHashMap<>();
    for (List<Row> family :
        rows.stream().collect(groupingBy(Row::family, LinkedHashMap::new, toList())).values()) {
      Row first = family.getFirst();
      Table.head(
          first.family() + ", ns",
          Stream.concat(
              first.contenders().stream(),
              Stream.of("Ratio", "Spread, %", "Garbage, B", "RSS, MiB")));
      Table.Ratios ratios = new Table.Ratios();
      for (Row row : family) {
        results.put(row.name(), print(row, timer.time(row), ratios));
      }
      ratios.printSummary("Ratio");
    }
    return results;
  }

  /** Returns the ratio. */
  private static double print(Row row, List<Forks> forks, Table.Ratios ratios) {
    Forks peer =
        Collections.min(
            forks.subList(1, forks.size()), comparingDouble(each -> each.median().nanos()));
    Figures tarn = forks.getFirst().median();
    Figures best = peer.median();
    double ratio = best.nanos() / tarn.nanos();
    Table.line(
        row.name().substring(row.family().length() + 1),
        Stream.concat(
            forks.stream().map(each -> Table.figure(each.median().nanos())),
            Stream.of(
                ratios.add(ratio),
                Table.whole(100 * forks.getFirst().spread())
                    + " / "
                    + Table.whole(100 * peer.spread()),
                Table.whole(tarn.garbageBytes()) + " / " + Table.whole(best.garbageBytes()),
                Table.whole(tarn.rssMebibytes()) + " / " + Table.whole(best.rssMebibytes()))));
    return ratio;
  }
}
