package dev.tarn.cli;

import dev.tarn.cli.inspect.InspectCommand;
import dev.tarn.spi.Text;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point of {@code ./tarn}. A failure is reported in one line. */
@Command(
    name = "tarn",
    description = "Off-heap memory for the JVM.",
    subcommands = {DemoCommand.class, InspectCommand.class, StressCommand.class},
    footer = {
      "In a checkout, ./tarn also has:",
      "  agent    Print the JVM options that put an application on Tarn.",
      "  bench    Time Tarn beside its peers (see tarn bench --help)."
    })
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

  private static String line(String problem) {
    return "tarn: " + Text.printable(problem);
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false) // a heap's name may start with @
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(
            (e, _) -> {
              CommandLine command = e.getCommandLine();
              String name = command.getCommandSpec().qualifiedName();
              command.getErr().println(line(e.getMessage() + " (see " + name + " --help)"));
              return ExitCode.USAGE;
            })
        .setExecutionExceptionHandler(
            (e, command, _) -> {
              command
                  .getErr()
                  .println(line(e.getMessage() != null ? e.getMessage() : e.toString()));
              return ExitCode.SOFTWARE;
            });
  }
}
