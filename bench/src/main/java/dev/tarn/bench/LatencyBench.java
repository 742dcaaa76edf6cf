package dev.tarn.bench;

import java.io.IOException;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.HdrHistogram.Histogram;

/** Runs each {@link LatencyCase}, and tabulates the percentiles. */
final class LatencyBench {
  private static final Pattern REACHING = Pattern.compile("Reaching safepoint: (\\d+) ns");

  private LatencyBench() {}

  static void run() throws IOException, InterruptedException {
    System.out.println("| Latency, ns | Median | p99.9 | p99.99 | Most |");
    System.out.println("|---|---:|---:|---:|---:|");
    for (String allocator : Allocators.NAMES) {
      print("ByteBuf allocation, " + allocator, "allocate", allocator);
    }
    print("ByteBuf allocation, tarn, trimmed every 10 ms", "allocateWhileTrimming", "tarn");
    print("Node store, while full collections run", "storeWhileCollecting", "tarn");
    for (String allocator : Allocators.NAMES) {
      Histogram times = new Histogram(2);
      ChildJvm.run(LatencyCase.class, List.of("-Xlog:safepoint"), "safepoints", allocator).stream()
          .flatMap(line -> REACHING.matcher(line).results())
          .map((MatchResult found) -> Long.parseLong(found.group(1)))
          .forEach(times::recordValue);
      printRow("Time to safepoint under full load, " + allocator, LatencyCase.cells(times));
    }
  }

  private static void print(String title, String name, String allocator)
      throws IOException, InterruptedException {
    printRow(title, ChildJvm.run(LatencyCase.class, List.of(), name, allocator).getLast());
  }

  private static void printRow(String title, String cells) {
    System.out.println("| " + title + " | " + cells + " |");
  }
}
