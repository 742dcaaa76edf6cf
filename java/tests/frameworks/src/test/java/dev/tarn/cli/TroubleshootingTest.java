package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.testing.Forked;
import io.netty.buffer.ByteBuf;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's own commands, on a JVM of the test's. */
class TroubleshootingTest {
  private static final List<ByteBuf> FORGOTTEN = new ArrayList<>();
  static volatile byte[] garbage;

  private static String shell(String commands, String directory) throws Exception {
    String script =
        commands
            .replace("PID", Long.toString(ProcessHandle.current().pid()))
            .replace("/tmp", directory);
    var shell = new ProcessBuilder("sh", "-ec", script).redirectErrorStream(true);
    shell.environment().put("PATH", System.getProperty("java.home") + "/bin:/usr/bin:/bin");
    Process process = shell.start();
    String output = process.inputReader().readAllAsString();
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }

  @Test
  void theRecordingOfPathsToGcRootsNamesTheField(@TempDir Path temporary) throws Exception {
    String manual = Files.readString(Path.of("../../../docs/troubleshooting.md"));
    int start = manual.indexOf("jcmd PID JFR.start");
    String[] steps = manual.substring(start, manual.indexOf("```", start)).split("# Wait.*", -1);
    String directory = temporary.toString();
    Forked.run(
        () -> {
          shell(steps[0], directory);
          var random = new SplittableRandom(15);
          for (int i = 0; i < 500_000; i++) {
            FORGOTTEN.add(TarnByteBufAllocator.DEFAULT.directBuffer(16));
            // In a regular loop the same object of each round can end every TLAB.
            garbage = new byte[random.nextInt(64)];
          }
          System.gc(); // only what has survived a collection is reported
          assertThat(shell(steps[1], directory)).contains("FORGOTTEN", "TroubleshootingTest");
        },
        // The recorder samples at each new TLAB, so small ones stand in for a long wait.
        "-XX:TLABSize=16k",
        "-XX:-ResizeTLAB");
  }
}
