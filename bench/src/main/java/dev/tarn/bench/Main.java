package dev.tarn.bench;

import io.netty.util.ResourceLeakDetector.Level;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The entry point of {@code ./tarn bench}. */
@Command(
    name = "tarn bench",
    description = "Time Tarn beside its peers. Run nothing else meanwhile.",
    showDefaultValues = true)
public final class Main implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(
      paramLabel = "FILTER",
      description =
          "Only rows whose name has all these words. Or 'memory', for RSS over time, or 'latency'.")
  List<String> words = new ArrayList<>();

  @Option(names = "--list", description = "Print the rows' names and stop.")
  boolean list;

  @Option(names = "--forks", description = "JVMs for each contender in each row.")
  int forks = 3;

  @Option(names = "--millis", description = "Time measured in each JVM, after a longer warm-up.")
  int millis = 900;

  @Option(
      names = "--leak-detection",
      description = "Netty's level: disabled, or simple (default).",
      showDefaultValue = CommandLine.Help.Visibility.NEVER)
  Level leakDetection = Level.SIMPLE;

  @Option(names = "--jvm", paramLabel = "FLAG", description = "A further flag for every JVM.")
  List<String> jvmFlags = new ArrayList<>();

  @Option(names = "--chart", description = "Where 'memory' writes its PNG.")
  Path chart = Path.of("target", "memory.png");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Main())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler(
                (e, _) -> {
                  System.err.println("tarn: " + e.getMessage() + " (see tarn bench --help)");
                  return ExitCode.USAGE;
                })
            .execute(args));
  }

  @Override
  public Integer call() throws RunnerException, IOException, InterruptedException {
    if (forks < 1 || millis < 3) {
      throw new ParameterException(
          spec.commandLine(), "--forks must be 1 or more, and --millis 3 or more");
    }
    List<String> wanted = words.stream().map(word -> word.toLowerCase(Locale.ROOT)).toList();
    if (wanted.equals(List.of("memory"))) {
      MemoryBench.run(chart);
      return 0;
    }
    if (wanted.equals(List.of("latency"))) {
      LatencyBench.run();
      return 0;
    }
    List<Row> rows =
        Rows.all().stream()
            .filter(row -> wanted.stream().allMatch(row.name().toLowerCase(Locale.ROOT)::contains))
            .toList();
    if (rows.isEmpty()) {
      throw new ParameterException(
          spec.commandLine(), "no row matches " + words + "; --list names them");
    }
    if (list) {
      rows.forEach(row -> System.out.println(row.name()));
    } else {
      time(rows);
    }
    return 0;
  }

  private void time(List<Row> rows) throws RunnerException {
    jvmFlags.addFirst("-Dio.netty.leakDetection.level=" + leakDetection);
    Timer timer = new Timer(forks, millis, jvmFlags);
    Table table = new Table();
    for (int i = 0; i < rows.size(); i++) {
      String line = table.add(rows.get(i), timer.time(rows.get(i)));
      System.err.println("[" + (i + 1) + "/" + rows.size() + "] " + line);
    }
    System.out.println(table);
  }
}
