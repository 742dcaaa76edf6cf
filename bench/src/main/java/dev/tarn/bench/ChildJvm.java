package dev.tarn.bench;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a measurement in a JVM of its own, with the flags that every contender gets. */
final class ChildJvm {
  private ChildJvm() {}

  /** Returns the lines that it printed. */
  static List<String> run(Class<?> main, List<String> flags, String... arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(Allocators.JVM_FLAGS);
    command.addFirst(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    Process child = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    try (BufferedReader output = child.inputReader()) {
      List<String> lines = output.readAllLines();
      if (child.waitFor() != 0) {
        throw new IOException(main.getSimpleName() + " failed on " + List.of(arguments));
      }
      return lines;
    }
  }
}
