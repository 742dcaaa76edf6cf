package dev.tarn.bench.process;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.Children;
import dev.tarn.bench.harness.Turns;
import dev.tarn.bench.report.Table;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/** Runs each {@link OverheadCase}: what a program pays to start, and to hold a large heap. */
public final class OverheadBench {
  private OverheadBench() {}

  public static void run(int rounds) throws Exception {
    List<String> contenders = Allocators.WITH_AND_WITHOUT_UNSAFE;
    Table.head("ms", contenders.stream());
    Table.line(
        "From JVM start to the first ByteBuf",
        Turns.take(3 * rounds, contenders, OverheadBench::millisToFirstBuffer).stream()
            .map(times -> Table.whole(Turns.median(times, each -> each))));
    Table.head("Live", Stream.of("stats(), ns"));
    for (int gibibytes : List.of(1, 10)) {
      ProcessBuilder jvm =
          Children.jvm(OverheadCase.class, "" + gibibytes, "tarn", "-Dtarn.limit=12g");
      Table.line(gibibytes + " GiB", Children.output(jvm).stream());
    }
  }

  private static double millisToFirstBuffer(String contender)
      throws IOException, InterruptedException {
    ProcessBuilder jvm =
        Children.jvm(OverheadCase.class, "start", contender, "-XX:-AlwaysPreTouch");
    long start = System.currentTimeMillis();
    return (double) (Long.parseLong(Children.output(jvm).getFirst()) - start);
  }
}
