package dev.tarn.cli;

import dev.tarn.cli.stress.Stress;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "stress", description = "Use every feature at once, and verify every block.")
final class StressCommand implements Callable<Integer> {
  private static final int MAX_THREADS = 1024;

  @Spec CommandSpec spec;

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "How long (default: ${DEFAULT-VALUE}).")
  int seconds = 30;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "How many (default: ${DEFAULT-VALUE}).")
  int threads = 16;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Repeats each thread's choices, though not their timing (default: random).")
  long seed = ThreadLocalRandom.current().nextLong(Long.MAX_VALUE);

  @Override
  public Integer call() throws InterruptedException {
    if (seconds < 1 || threads < 1 || threads > MAX_THREADS) {
      throw new ParameterException(
          spec.commandLine(),
          "--seconds must be 1 or more, and --threads between 1 and " + MAX_THREADS);
    }
    PrintWriter out = spec.commandLine().getOut();
    // Heaps close with live blocks on purpose, and each would log a warning.
    System.setProperty("org.slf4j.simpleLogger.log.dev.tarn", "error");
    // First, so that it is known even if the JVM dies.
    out.println("Stressing for " + seconds + " s on " + threads + " threads, seed " + seed);
    Throwable fault = new Stress(threads, seed, out).run(Duration.ofSeconds(seconds));
    if (fault == null) {
      return ExitCode.OK;
    }
    PrintWriter err = spec.commandLine().getErr();
    fault.printStackTrace(err);
    err.println("FAULT. Repeat with: ./tarn stress --threads " + threads + " --seed " + seed);
    return ExitCode.SOFTWARE;
  }
}
