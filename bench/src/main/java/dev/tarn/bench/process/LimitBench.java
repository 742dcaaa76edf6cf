package dev.tarn.bench.process;

import dev.tarn.bench.harness.Children;
import dev.tarn.bench.harness.Turns;
import dev.tarn.bench.report.Table;
import java.util.List;
import java.util.stream.Stream;

/** Runs each {@link LimitCase}: what refusals cost, and what the size of a heap does to a claim. */
public final class LimitBench {
  private LimitBench() {}

  public static void run(int rounds) throws Exception {
    Table.head("Heap", Stream.of("One refusal, ns", "Other work, ns", "The same in a storm, ns"));
    for (String content : LimitCase.CONTENTS) {
      Table.line(content, median(rounds, "refuse", content));
    }
    Table.head("Fragmented heap", Stream.of("A fresh 300 KiB block, ns"));
    for (int mebibytes : List.of(400, 4000, 40_960)) {
      Table.line(Table.whole(mebibytes) + " MiB", median(rounds, "claim", "" + mebibytes));
    }
  }

  /** The figures of the run whose last one is the median. */
  private static Stream<String> median(int rounds, String task, String subject) throws Exception {
    List<List<String>> runs =
        Turns.take(
                rounds,
                List.of(subject),
                each -> Children.output(Children.jvm(LimitCase.class, task, each)))
            .getFirst();
    return Turns.median(runs, lines -> Double.parseDouble(lines.getLast())).stream()
        .map(line -> Table.figure(Double.parseDouble(line)));
  }
}
