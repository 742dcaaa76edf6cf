package products;

import static org.assertj.core.api.Assertions.assertThat;
import static products.Launch.after;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JAVA_TOOL_OPTIONS reaches every JVM on a machine, whatever its version. */
class OlderJdksTest {
  private static final String APPLICATION =
      """
      class App {
        public static void main(String[] args) {
          var buffer = io.netty.buffer.PooledByteBufAllocator.DEFAULT.directBuffer();
          System.out.println("buffer: " + buffer.unwrap() + buffer);
        }
      }
      """;

  @ParameterizedTest
  @ValueSource(ints = {17, 21})
  void theAgentSaysWhyItIsOffAndNettyKeepsItsPool(int version, @TempDir Path directory)
      throws Exception {
    Path source = Files.writeString(directory.resolve("App.java"), APPLICATION);
    var arguments = List.of("-Dtarn.limit=64m", "-cp", Launch.classPath("vertx"), "" + source);
    List<String> output = Launch.finish(Launch.java(jdk(version), true, directory, arguments));
    assertThat(after("tarn: ", output)).singleElement().asString().endsWith("is JDK " + version);
    assertThat(after("buffer: ", output)).singleElement().asString().contains("Pooled");
  }

  /** Among the system's, or where .ci/run installs it. */
  private static Path jdk(int version) throws IOException {
    String cache =
        Objects.requireNonNullElse(
            System.getenv("XDG_CACHE_HOME"), System.getProperty("user.home") + "/.cache");
    Path installed = Path.of(cache, "tarn", "jdk" + version, "lib", "jvm");
    if (Files.isDirectory(installed)) {
      return installed;
    }
    try (Stream<Path> homes = Files.list(Path.of("/usr/lib/jvm"))) {
      return homes
          .filter(home -> home.getFileName().toString().contains("-" + version + "-"))
          .filter(home -> Files.exists(home.resolve("bin/javac")))
          .findFirst()
          .orElseThrow(() -> new IOException("No JDK " + version + " there or in " + installed));
    }
  }
}
