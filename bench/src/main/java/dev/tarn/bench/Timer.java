package dev.tarn.bench;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs rows under JMH. The contenders take turns, fork by fork, since a machine's speed drifts. */
record Timer(int forks, int millis, List<String> jvmFlags) {
  /** One contender's result, per operation. */
  record Figures(double nanos, double garbageBytes, double rssMebibytes) {}

  /** Returns each contender's median fork. */
  List<Figures> time(Row row) throws RunnerException {
    List<List<Figures>> runs =
        row.contenders().stream().<List<Figures>>map(_ -> new ArrayList<>()).toList();
    for (int fork = 0; fork < forks; fork++) {
      for (int i = 0; i < runs.size(); i++) {
        runs.get(i).add(runFork(row, row.contenders().get(i)));
      }
    }
    Comparator<Figures> byTime = Comparator.comparingDouble(Figures::nanos);
    return runs.stream().map(each -> each.stream().sorted(byTime).toList().get(forks / 2)).toList();
  }

  private Figures runFork(Row row, String contender) throws RunnerException {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(Pattern.quote("." + row.benchmark()) + "$")
            .param("contender", contender)
            .param("pattern", row.pattern())
            .param("live", Integer.toString(row.live()))
            .threads(row.threads())
            .forks(1)
            .jvmArgs(
                Stream.of(Allocators.JVM_FLAGS, row.threadKind().jvmFlags(), jvmFlags)
                    .flatMap(List::stream)
                    .toArray(String[]::new))
            .timeUnit(TimeUnit.NANOSECONDS)
            .addProfiler(GCProfiler.class)
            .addProfiler(Rss.class)
            .shouldFailOnError(true)
            .output("/dev/null") // each fork warns that JMH uses sun.misc.Unsafe
            .verbosity(VerboseMode.SILENT);
    if (row.benchmark().endsWith(".pulse")) {
      // One pulse a second, for long enough that background trims fall among them.
      options.mode(Mode.SingleShotTime).warmupIterations(4).measurementIterations(7);
    } else {
      // The peer of nodes reclaims in rare, long collections, several of which must be inside.
      int step = row.benchmark().startsWith("Node") ? millis : millis / 3;
      options
          .mode(Mode.AverageTime)
          .warmupIterations(4)
          .warmupTime(TimeValue.milliseconds(step))
          .measurementIterations(3)
          .measurementTime(TimeValue.milliseconds(step));
    }
    RunResult result = new Runner(options.build()).runSingle();
    return new Figures(
        result.getPrimaryResult().getScore(),
        secondary(result, "gc.alloc.rate.norm"),
        secondary(result, Rss.LABEL));
  }

  private static double secondary(RunResult result, String label) {
    var found = result.getSecondaryResults().get(label);
    return found != null ? found.getScore() : 0;
  }
}
