package dev.tarn.bench.process;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.Children;
import dev.tarn.bench.report.Table;
import java.io.IOException;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** Runs each {@link LatencyCase}, and tabulates the percentiles. */
public final class LatencyBench {
  private static final Pattern REACHING = Pattern.compile("Reaching safepoint: (\\d+) ns");

  private LatencyBench() {}

  public static void run() throws IOException, InterruptedException {
    Table.head("Latency, ns", Stream.of("Median", "p99.9", "p99.99", "Most"));
    for (String allocator : Allocators.WITH_AND_WITHOUT_UNSAFE) {
      print("ByteBuf allocation, " + allocator, "allocate", allocator);
    }
    print("ByteBuf allocation, tarn, trimmed every 10 ms", "allocateWhileTrimming", "tarn");
    print("ByteBuf allocation, tarn, while collections run", "allocateWhileCollecting", "tarn");
    print("Node store, share and close, while collections run", "storeWhileCollecting", "tarn");
    for (String allocator : Allocators.NAMES) {
      Histogram times = new Histogram(2);
      Children.output(Children.jvm(LatencyCase.class, "safepoints", allocator, "-Xlog:safepoint"))
          .stream()
          .flatMap(line -> REACHING.matcher(line).results())
          .map((MatchResult found) -> Long.parseLong(found.group(1)))
          .forEach(times::recordValue);
      Table.line("Time to safepoint under full load, " + allocator, LatencyCase.cells(times));
    }
  }

  private static void print(String title, String name, String allocator)
      throws IOException, InterruptedException {
    Table.line(title, Children.output(Children.jvm(LatencyCase.class, name, allocator)).stream());
  }
}
