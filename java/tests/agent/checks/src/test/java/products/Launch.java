package products;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts the applications that the modules beside this one have built. */
final class Launch {
  static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));
  static final String PROBE = "-javaagent:" + Path.of("target/app.jar").toAbsolutePath();

  /** What {@code ./tarn agent} prints. */
  static final String AGENT =
      "--enable-native-access=ALL-UNNAMED \"-javaagent:%s\""
          .formatted(Path.of("../../../agent/target/tarn-agent.jar").toAbsolutePath().normalize());

  private Launch() {}

  static Path built(String module, String file) {
    return Path.of("..", module, "target", file).toAbsolutePath().normalize();
  }

  /** Ends with a separator. */
  static String classPath(String module) throws IOException {
    String libraries = Files.readString(built(module, "classpath"));
    return built(module, "classes") + File.pathSeparator + libraries + File.pathSeparator;
  }

  /** Makes a key and a certificate for loopback in {@code directory}. */
  static Path identity(Path directory) throws IOException, InterruptedException {
    Path file = directory.resolve("identity.p12");
    var command = new ArrayList<>(List.of(JAVA_HOME + "/bin/keytool", "-keystore", "" + file));
    command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-storepass", Traffic.PASSWORD));
    command.addAll(List.of("-dname", "CN=localhost", "-ext", "san=ip:" + Traffic.HOST));
    finish(new ProcessBuilder(command).directory(directory.toFile()));
    return file;
  }

  /** A JVM that has the agent, if at all, only through its environment. */
  static ProcessBuilder java(Path home, boolean agent, Path directory, List<String> arguments) {
    var command = new ArrayList<>(arguments);
    command.addFirst(home + "/bin/java");
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    builder.environment().put("JAVA_TOOL_OPTIONS", agent ? AGENT : "");
    return builder;
  }

  /** Returns the lines that it printed, unless it failed. */
  static List<String> finish(ProcessBuilder builder) throws IOException, InterruptedException {
    Path log = Files.createTempFile(builder.directory().toPath(), "output", ".log");
    Process process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      boolean ended = process.waitFor(6, TimeUnit.MINUTES);
      String output = new String(Files.readAllBytes(log), UTF_8);
      System.out.println(output);
      assertThat(ended && process.exitValue() == 0).as("ended well, after:%n%s", output).isTrue();
      return output.lines().toList();
    } finally {
      process.destroyForcibly();
    }
  }

  /** The rest of each line that starts with {@code label}. */
  static List<String> after(String label, List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith(label))
        .map(line -> line.substring(label.length()))
        .toList();
  }
}
