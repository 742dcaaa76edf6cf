package dev.tarn.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Forked;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.resolver.AddressResolver;
import io.netty.util.ReferenceCounted;
import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;

/** Starts JVMs under the agent's jar, with no other part of Tarn unless a test adds it. */
final class Jvm {
  static final String AGENT = "-javaagent:" + Path.of("target/tarn-agent.jar").toAbsolutePath();

  private Jvm() {}

  static String home(Class<?> type) {
    try {
      return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI()).toString();
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The jars of Netty 4.0, 4.1 or 4.2. */
  static List<String> netty(String version) throws IOException {
    if (version.equals("4.2")) {
      return Stream.of(ByteBuf.class, ReferenceCounted.class, Channel.class, AddressResolver.class)
          .map(Jvm::home)
          .toList();
    }
    try (Stream<Path> jars = Files.list(Path.of("target/netty-" + version))) {
      return jars.map(Path::toString).toList();
    }
  }

  static String path(List<String> entries) {
    return String.join(File.pathSeparator, entries);
  }

  private static List<String> command(List<String> libraries, String... flags) {
    var classPath = new ArrayList<>(libraries);
    Stream.of(Jvm.class, Forked.class, Assertions.class).map(Jvm::home).forEach(classPath::add);
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx128m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-cp", path(classPath), AGENT));
    command.addAll(List.of(flags));
    return command;
  }

  /** Fails if the body does, and returns the lines that Tarn printed. */
  static List<String> run(List<String> libraries, List<String> flags, Forked.Body body)
      throws Exception {
    return Forked.run(command(libraries, flags.toArray(String[]::new)), body)
        .lines()
        .filter(line -> line.startsWith("tarn: "))
        .toList();
  }

  /** Starts a JVM that runs no application, and returns all that it printed. */
  static String start(int status, String... flags) throws Exception {
    List<String> command = command(List.of(), flags);
    command.add("--version");
    Process jvm = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    assertThat(jvm.waitFor()).as(output).isEqualTo(status);
    return output;
  }
}
