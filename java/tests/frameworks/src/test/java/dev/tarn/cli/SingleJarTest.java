package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SingleJarTest {
  @TempDir Path directory;

  private Process tarn(String... arguments) throws IOException {
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
    command.addAll(List.of("-jar", "tarn.jar"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .directory(directory.toFile())
        .redirectError(Redirect.INHERIT)
        .start();
  }

  @Test
  void aCopyOfTheJarInspectsTheDemoThatAnotherServes() throws Exception {
    Files.copy(Path.of("../../cli/target/tarn.jar"), directory.resolve("tarn.jar"));
    Process demo = tarn("demo", "--port", "0");
    try {
      assertThat(demo.inputReader().readLine()).startsWith("Listening on");
      Process inspect = tarn("inspect", Long.toString(demo.pid()), "--html", "heap.html");
      assertThat(inspect.inputReader().readAllAsString()).contains("Heap 'shared'");
      assertThat(inspect.waitFor()).isZero();
      assertThat(directory.resolve("heap.html")).content().contains("uPlot", "shared");
    } finally {
      demo.destroyForcibly();
    }
  }
}
