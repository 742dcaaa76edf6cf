package products;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static products.Launch.after;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real products, which have no Tarn on their class paths, carry traffic under the agent. */
class ProductsTest {
  private static Path identity;

  @TempDir Path directory;

  @BeforeAll
  static void makeIdentity(@TempDir Path shared) throws Exception {
    identity = Launch.identity(shared);
  }

  @ParameterizedTest
  @CsvSource({"boot3, 4.1", "boot4, 4.2"})
  void springBootAsAFatJar(String module, String netty) throws Exception {
    List<String> output = run(true, List.of("-jar", "" + Launch.built(module, "app-fat.jar")));
    assertOnTarn(output, "Netty " + netty, "HTTP/2.0", "HTTP/1.1");
  }

  @Test
  void vertx() throws Exception {
    assertOnTarn(run(true, main("vertx", "VertxApp")), "(io.netty)", "http/1.1", "h2");
  }

  @Test
  void shadedGrpc() throws Exception {
    assertOnTarn(run(true, main("grpc", "GrpcApp")), "(io.grpc.netty.shaded.io.netty)", "gRPC");
  }

  @Test
  void micronaut() throws Exception {
    assertOnTarn(run(true, main("micronaut", "MicronautApp")), "(io.netty)", "HTTP/1.1");
  }

  @Test
  void artemis() throws Exception {
    assertOnTarn(run(true, main("artemis", "ArtemisApp")), "Netty 4.1", "a durable queue");
  }

  @Test
  void lettuceWithARealRedis() throws Exception {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.ofLiteral(Traffic.HOST))) {
      port = free.getLocalPort();
    }
    Path log = directory.resolve("redis.log");
    Process redis =
        new ProcessBuilder(
                "redis-server", "--bind", Traffic.HOST, "--port", "" + port, "--save", "")
            .directory(directory.toFile())
            .redirectOutput(log.toFile())
            .start();
    try {
      await().untilAsserted(() -> assertThat(Files.readString(log)).contains("Ready to accept"));
      List<String> output = run(true, main("lettuce", "LettuceApp", "-Dredis.port=" + port));
      assertOnTarn(output, "(io.netty)", "Redis");
    } finally {
      redis.destroyForcibly().waitFor();
    }
  }

  /** Arrow's own pool casts to Netty's classes, so only Flight's transport moves to Tarn. */
  @Test
  void arrowOnItsNettyAllocator() throws Exception {
    String arrows = "io.netty.buffer.PooledByteBufAllocatorL$InnerAllocator";
    String[] arrowNeeds = {
      "--add-opens=java.base/java.nio=ALL-UNNAMED",
      "--sun-misc-unsafe-memory-access=allow",
      "-Dio.netty.tryReflectionSetAccessible=true"
    };
    var output = new ArrayList<>(run(true, main("arrow", "ArrowApp", arrowNeeds)));
    assertThat(after("tarn: left a ", output)).anyMatch(line -> line.startsWith(arrows));
    assertThat(output.removeIf(("chunk: " + arrows)::equals)).as("Arrow made chunks").isTrue();
    assertOnTarn(output, "(io.netty)", "Flight");
  }

  /** Or "no chunk" would mean nothing. One has adaptive pools, the other shaded pooled ones. */
  @ParameterizedTest
  @CsvSource({"vertx, VertxApp", "grpc, GrpcApp"})
  void withoutTheAgentTheProbeSeesChunks(String module, String name) throws Exception {
    assertThat(after("chunk: ", run(false, main(module, name)))).isNotEmpty();
  }

  private static void assertOnTarn(List<String> output, String netty, String... routes) {
    assertThat(output)
        .containsAll(
            Stream.of(routes).map(route -> Traffic.verdict(route, Traffic.BYTES)).toList());
    assertThat(after("tarn: took over ", output)).singleElement().asString().contains(netty);
    assertThat(after("tarn: warning", output)).isEmpty();
    assertThat(after("watched: ", output)).as("the probe found Netty's pools").isNotEmpty();
    assertThat(after("chunk: ", output)).isEmpty();
    assertThat(Long.parseLong(after("bytes served: ", output).getFirst()))
        .isGreaterThan(Traffic.BYTES * routes.length);
    assertThat(after("blocks live: ", output)).containsExactly("0");
  }

  private static List<String> main(String module, String name, String... flags) throws IOException {
    var arguments = new ArrayList<>(List.of(flags));
    arguments.addAll(List.of("-cp", Launch.classPath(module), "products." + name));
    return arguments;
  }

  private List<String> run(boolean agent, List<String> application) throws Exception {
    var arguments = new ArrayList<>(List.of("-Xmx1g", "-XX:TieredStopAtLevel=1"));
    arguments.addAll(List.of(Launch.PROBE + (agent ? "=tarn" : ""), "-Didentity=" + identity));
    arguments.addAll(application);
    return Launch.finish(Launch.java(Launch.JAVA_HOME, agent, directory, arguments));
  }
}
