package dev.tarn.bench.overload;

import dev.tarn.bench.overload.Scenario.Server;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A scenario's server in a JVM of its own, with one allocator under the limit. */
final class ServerProcess implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;
  private final Path log;

  ServerProcess(Server server, String allocator, int originPort, List<String> flags, Path log)
      throws IOException {
    this.log = log;
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("--enable-native-access=ALL-UNNAMED", "-Xmx1g", "-Doverload.origin=" + originPort));
    command.addAll(allocator.equals("tarn") ? tarnFlags(server) : nettyFlags(allocator));
    command.addAll(flags);
    String classPath = System.getProperty("java.class.path");
    // By name, since Spring is not on this JVM's class path.
    command.addAll(
        server == Server.GATEWAY
            ? List.of("-cp", classPath + File.pathSeparator + spring(), inThisPackage("Gateway"))
            : List.of("-cp", classPath, inThisPackage("PlainServer")));
    Files.createDirectories(log.toAbsolutePath().getParent());
    process = new ProcessBuilder(command).redirectError(log.toFile()).start();
    output = process.inputReader();
  }

  private static String inThisPackage(String name) {
    return ServerProcess.class.getPackageName() + "." + name;
  }

  private static List<String> tarnFlags(Server server) throws IOException {
    String limit = "-Dtarn.limit=" + Scenario.LIMIT;
    return switch (server) {
      case GATEWAY -> List.of(limit);
      case PLAIN -> List.of(limit, "-Doverload.byHand=true");
      case UNDER_AGENT -> List.of(limit, "-javaagent:" + agent());
    };
  }

  private static List<String> nettyFlags(String allocator) {
    return List.of(
        "-Dtarn.enabled=false",
        "-Dio.netty.allocator.type=" + allocator,
        "-XX:MaxDirectMemorySize=" + Scenario.LIMIT);
  }

  private static String agent() throws IOException {
    String jar = System.getProperty("tarn.agent.jar", "");
    if (!Files.isRegularFile(Path.of(jar))) {
      throw new IOException("-Dtarn.agent.jar must name the agent's jar, but is '" + jar + "'");
    }
    return jar;
  }

  /** The build writes Spring's class path beside this module's classes. */
  private static String spring() throws IOException {
    var classes = ServerProcess.class.getProtectionDomain().getCodeSource().getLocation();
    return Files.readString(
        Path.of(URI.create(classes.toString())).resolveSibling("classpath-gateway"));
  }

  int awaitPort() throws IOException {
    return Integer.parseInt(nextLine());
  }

  Gauge finish() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    return Gauge.parse(nextLine());
  }

  private String nextLine() throws IOException {
    String line = output.readLine();
    if (line == null) {
      throw new IOException("The server ended early; see " + log);
    }
    return line;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
