package products;

import static org.assertj.core.api.Assertions.assertThat;
import static products.Launch.after;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Netty's own tests of its HTTP and HTTP/2 codecs. */
class CodecSuitesTest {
  @TempDir Path directory;

  @Test
  void endUnderTheAgentAsTheyDoWithoutIt() throws Exception {
    try (var thread = Executors.newSingleThreadExecutor()) {
      Future<List<String>> plain = thread.submit(() -> run(false));
      List<String> output = run(true);
      List<String> outcomes = after("outcome: ", output).stream().sorted().toList();
      assertThat(outcomes).isEqualTo(after("outcome: ", plain.get()).stream().sorted().toList());
      assertThat(after("SUCCESSFUL ", outcomes)).hasSizeGreaterThan(10_000);
      assertThat(after("tarn: took over ", output)).hasSize(1);
      assertThat(after("chunk: ", output)).isEmpty();
      assertThat(after("chunk: ", plain.get())).isNotEmpty();
    }
  }

  private List<String> run(boolean agent) throws Exception {
    String classPath = Launch.classPath("codecs") + Launch.built("codecs", "suites");
    List<String> arguments =
        List.of(
            "-ea",
            "-Xmx1g",
            "-XX:TieredStopAtLevel=1",
            Launch.PROBE,
            "-cp",
            classPath,
            "products.CodecsApp");
    return Launch.finish(Launch.java(Launch.JAVA_HOME, agent, directory, arguments));
  }
}
