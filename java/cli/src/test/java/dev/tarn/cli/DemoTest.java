package dev.tarn.cli;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.testing.Forked;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DemoTest extends WithHeap {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private DemoServer server;

  @BeforeEach
  void start() throws IOException {
    server = new DemoServer(0, new TarnByteBufAllocator(heap));
  }

  @AfterEach
  void stop() {
    client.close();
    server.close();
  }

  private HttpRequest.Builder to(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + server.port() + path));
  }

  private HttpResponse<String> get(String path) throws Exception {
    return client.send(to(path).build(), BodyHandlers.ofString());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 65_520, 3_000_001})
  void bytesStreamsExactlyThatMany(int count) throws Exception {
    String expected = "abcdefghijklmnopqrstuvwxyz".repeat(count / 26 + 1).substring(0, count);
    assertThat(get("/bytes/" + count).body()).isEqualTo(expected);
  }

  @Test
  void aHugeDownloadThatIsAbandonedCostsLittle() throws Exception {
    try (InputStream body =
        client.send(to("/bytes/999999999999").build(), BodyHandlers.ofInputStream()).body()) {
      body.skipNBytes(100 * MIB);
      assertThat(heap.stats().committedBytes()).isLessThan(4 * MIB);
    }
    await().until(() -> heap.stats().liveBlocks() == 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 100, 5_000_000})
  void echoReturnsTheBody(int size) throws Exception {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    var request = to("/echo").POST(BodyPublishers.ofByteArray(body)).build();
    assertThat(client.send(request, BodyHandlers.ofByteArray()).body()).isEqualTo(body);
  }

  @Test
  void burstsComeOneAtATimeAndEndWithTheServer() throws Exception {
    var fire = to("/burst").POST(BodyPublishers.noBody()).build();
    assertThat(client.send(fire, BodyHandlers.discarding()).statusCode()).isEqualTo(202);
    assertThat(client.send(fire, BodyHandlers.discarding()).statusCode()).isEqualTo(409);
    await().until(() -> heap.stats().liveBytes() >= 256 * MIB);
    assertThat(heap.stats().committedBytes()).isLessThan(300 * MIB);
  }

  @Test
  void onNettysPoolTheBurstAndTheFiguresAreThatPools() throws Exception {
    server.close();
    var pool = new PooledByteBufAllocator(true);
    server = new DemoServer(0, pool);
    client.send(to("/burst").POST(BodyPublishers.noBody()).build(), BodyHandlers.discarding());
    await().until(() -> figure("liveBytes") >= 256 * MIB);
    assertThat(pool.pinnedDirectMemory()).isGreaterThan(100 * MIB);
    await().until(() -> figure("liveBytes") == 0);
    assertThat(figure("committedBytes")).isPositive().isEqualTo(pool.metric().usedDirectMemory());
    assertThat(get("/metrics").body()).contains("PooledByteBufAllocator").doesNotContain("tarn_");
    assertThat(heap.stats().allocations()).isZero();
  }

  private long figure(String name) throws Exception {
    return ((Number) JSON.std.mapFrom(get("/stats").body()).get(name)).longValue();
  }

  @Test
  void statsAreJson() throws Exception {
    get("/bytes/10");
    Map<String, Object> stats = JSON.std.mapFrom(get("/stats?x=1").body());
    assertThat(stats)
        .containsEntry("name", "test")
        .containsEntry("limitBytes", heap.stats().limitBytes());
    assertThat((Integer) stats.get("frees")).isPositive();
  }

  @ParameterizedTest
  @CsvSource({
    "/bytes/-1, 400",
    "/bytes/many, 400",
    "/bytes/, 400",
    "/bytes/99999999999999999999, 400",
    "/echo, 405",
    "/burst, 405",
    "/nothing, 404"
  })
  void badRequestsAreRefused(String path, int status) throws Exception {
    assertThat(get(path).statusCode()).isEqualTo(status);
  }

  @ParameterizedTest
  @CsvSource({
    "demo --port TAKEN, cannot listen",
    "demo --port x, --port",
    "demo --port 65536, between 0 and 65535",
    "demo --colour, --colour",
    "serve, serve",
    "stress --threads 0, between 1 and"
  })
  void aBadCommandGetsOneLine(String arguments, String cause) {
    var errors = new StringWriter();
    int status =
        Main.commandLine()
            .setErr(new PrintWriter(errors, true))
            .execute(arguments.replace("TAKEN", "" + server.port()).split(" ", -1));
    assertThat(status).isNotZero();
    assertThat(errors.toString()).hasLineCount(1).startsWith("tarn: ").contains(cause);
  }

  @Test
  void theCommandPrintsItsAddressAndStopsCleanlyOnASignal() throws Exception {
    var command = Forked.javaCommand();
    command.addAll(List.of(Main.class.getName(), "demo", "--port", "0"));
    Process demo = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (BufferedReader output = demo.inputReader()) {
      String address = output.readLine().replace("Listening on ", "");
      assertThat(address).startsWith("http://127.0.0.1:");
      var download = HttpRequest.newBuilder(URI.create(address + "/bytes/999999999999")).build();
      try (InputStream body = client.send(download, BodyHandlers.ofInputStream()).body()) {
        assertThat(body.read()).isEqualTo('a');
        demo.toHandle().destroy();
        assertThat(output.readAllLines()).hasSize(2).endsWith("Stopped with 0 live blocks");
      }
    } finally {
      demo.destroyForcibly();
    }
  }
}
