package dev.tarn.cli;

import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code ./tarn}. A failure is reported in one line. */
@Command(
    name = "tarn",
    description = "Off-heap memory for the JVM.",
    subcommands = {DemoCommand.class, StressCommand.class},
    footer = "  bench   Time Tarn beside its peers (see tarn bench --help).")
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    System.exit(commandLine().execute(args));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (e, _) -> {
              CommandLine command = e.getCommandLine();
              String name = command.getCommandSpec().qualifiedName();
              command.getErr().println("tarn: " + e.getMessage() + " (see " + name + " --help)");
              return ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (e, command, _) -> {
              command.getErr().println("tarn: " + (e.getMessage() != null ? e.getMessage() : e));
              return ExitCode.SOFTWARE;
            });
  }
}
