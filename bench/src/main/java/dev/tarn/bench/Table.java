package dev.tarn.bench;

import static java.util.stream.Collectors.joining;

import dev.tarn.bench.Timer.Figures;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The results in Markdown: one table for each run of rows that have the same contenders. */
final class Table {
  private final StringBuilder text = new StringBuilder();
  private final List<Double> ratios = new ArrayList<>();
  private List<String> contenders = List.of();

  /** Returns the line added. */
  String add(Row row, List<Figures> figures) {
    if (!row.contenders().equals(contenders)) {
      contenders = row.contenders();
      text.append("\n| Row | ")
          .append(contenders.stream().map(each -> each + ", ns | ").collect(joining()))
          .append("Ratio | Garbage, B | RSS, MiB |\n|---|")
          .append("---:|".repeat(contenders.size() + 3))
          .append('\n');
    }
    double bestPeer = figures.stream().skip(1).mapToDouble(Figures::nanos).min().orElseThrow();
    ratios.add(bestPeer / figures.getFirst().nanos());
    String line =
        String.format(
            Locale.ROOT,
            "| %s | %s | %.2f | %s | %s |",
            row.name(),
            cells(figures, Figures::nanos, " | ", 1),
            ratios.getLast(),
            cells(figures, Figures::garbageBytes, " / ", 0),
            cells(figures, Figures::rssMebibytes, " / ", 0));
    text.append(line).append('\n');
    return line;
  }

  private static String cells(
      List<Figures> figures, ToDoubleFunction<Figures> figure, String between, int decimals) {
    return figures.stream()
        .mapToDouble(figure)
        .mapToObj(
            each -> String.format(Locale.ROOT, "%,." + (each < 1000 ? decimals : 0) + "f", each))
        .collect(joining(between));
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%s%nRatio is the best peer's time over Tarn's: lowest %.2f, geometric mean %.2f.",
        text,
        ratios.stream().mapToDouble(each -> each).min().orElseThrow(),
        Math.exp(ratios.stream().mapToDouble(Math::log).average().orElseThrow()));
  }
}
