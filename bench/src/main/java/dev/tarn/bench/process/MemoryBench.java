package dev.tarn.bench.process;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.Children;
import dev.tarn.bench.report.Charts;
import dev.tarn.bench.report.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Runs each {@link MemoryCase} for each allocator, and tabulates and plots RSS. */
public final class MemoryBench {
  private static final List<Map.Entry<String, String>> CASES =
      List.of(
          Map.entry("burst", "A 1 GiB burst, all released"),
          Map.entry("shifting", "Five 400 MiB size bands, 2% of each kept"));

  private MemoryBench() {}

  public static void run(Path chart) throws IOException, InterruptedException {
    Map<String, XYSeriesCollection> results = new LinkedHashMap<>();
    Table.head("Case, MiB", Stream.concat(Allocators.NAMES.stream(), Stream.of("Live")));
    for (Map.Entry<String, String> each : CASES) {
      XYSeriesCollection lines = new XYSeriesCollection();
      XYSeries live = new XYSeries("live (in Tarn's run)");
      for (String allocator : Allocators.NAMES) {
        XYSeries ownLive = lines.getSeriesCount() == 0 ? live : new XYSeries("");
        lines.addSeries(measure(each.getKey(), allocator, ownLive));
      }
      lines.addSeries(live);
      print(each.getValue() + ": peak", lines, XYSeries::getMaxY);
      print(each.getValue() + ": 10 s later", lines, MemoryBench::last);
      results.put(each.getValue(), lines);
    }
    Charts.memory(results, chart);
  }

  private static XYSeries measure(String name, String allocator, XYSeries live)
      throws IOException, InterruptedException {
    XYSeries rss = new XYSeries(allocator);
    for (String line : Children.output(Children.jvm(MemoryCase.class, name, allocator))) {
      String[] fields = line.split(" ", -1);
      live.add(Double.parseDouble(fields[0]), Double.parseDouble(fields[1]));
      rss.add(Double.parseDouble(fields[0]), Double.parseDouble(fields[2]));
    }
    return rss;
  }

  private static double last(XYSeries line) {
    return line.getY(line.getItemCount() - 1).doubleValue();
  }

  private static void print(String name, XYSeriesCollection lines, ToDoubleFunction<XYSeries> of) {
    Table.line(
        name,
        IntStream.range(0, lines.getSeriesCount())
            .mapToObj(i -> Table.whole(of.applyAsDouble(lines.getSeries(i)))));
  }
}
