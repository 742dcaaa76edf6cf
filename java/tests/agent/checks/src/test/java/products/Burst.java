package products;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tarn.bench.harness.Children;
import dev.tarn.bench.harness.Rss;
import dev.tarn.bench.report.Charts;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Plots the RSS of the Spring Boot 4 fat jar over a burst of uploads. scripts/burst runs it. */
final class Burst {
  private static final int UPLOADS = 200;
  private static final int SIZE = 2 << 20;
  private static final int SECONDS = 20;

  private final byte[] body = new byte[SIZE];
  private final SSLContext tls = SSLContext.getInstance("TLS");
  private final Path directory =
      Files.createTempDirectory(Path.of("target").toAbsolutePath(), "burst");
  private final Path identity = Launch.identity(directory);

  private Burst() throws Exception {
    new Random(1).nextBytes(body);
    tls.init(null, Traffic.trust(identity.toFile()).getTrustManagers(), null);
  }

  public static void main(String[] args) throws Exception {
    Burst burst = new Burst();
    System.out.print("To warm up this client, ");
    burst.measure(true);
    XYSeriesCollection lines = new XYSeriesCollection(burst.measure(true));
    lines.addSeries(burst.measure(false));
    String title = "Spring Boot 4, unchanged: " + UPLOADS + " uploads of 2 MiB at once";
    Charts.memory(Map.of(title, lines), Path.of(args[0]));
  }

  private XYSeries measure(boolean agent) throws Exception {
    var arguments = new ArrayList<>(Children.jvmFlags("tarn"));
    arguments.addAll(List.of("-Didentity=" + identity, "-jar"));
    arguments.addAll(List.of("" + Launch.built("boot4", "app-fat.jar"), "serve"));
    Path log = Files.createTempFile(directory, "server", ".log");
    ProcessBuilder builder = Launch.java(Launch.JAVA_HOME, agent, directory, arguments);
    Process server = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    XYSeries rss = new XYSeries(agent ? "with the agent" : "without it");
    try (var sampler = Executors.newSingleThreadScheduledExecutor()) {
      int port = portOf(server, log);
      for (int i = 0; i < 50; i++) { // so that most compiling is done
        upload(port, 1);
      }
      double idle = Rss.beyondHeap(server.pid());
      long start = System.nanoTime();
      Runnable sample =
          () -> rss.add((System.nanoTime() - start) / 1e9, Rss.beyondHeap(server.pid()) - idle);
      var _ = sampler.scheduleAtFixedRate(sample, 0, 100, TimeUnit.MILLISECONDS);
      Thread.sleep(2000);
      Duration before = server.info().totalCpuDuration().orElseThrow();
      upload(port, UPLOADS);
      Duration busy = server.info().totalCpuDuration().orElseThrow().minus(before);
      TimeUnit.NANOSECONDS.sleep(start + TimeUnit.SECONDS.toNanos(SECONDS) - System.nanoTime());
      System.out.printf(
          "%s: %d ms of CPU in the burst; idle %.0f MiB beyond the Java heap",
          rss.getKey(), busy.toMillis(), idle);
    } finally {
      server.destroyForcibly().waitFor();
    }
    double last = rss.getY(rss.getItemCount() - 1).doubleValue();
    System.out.printf(", peak %+.0f, at the end %+.0f%n", rss.getMaxY(), last);
    return rss;
  }

  private static int portOf(Process server, Path log) throws IOException, InterruptedException {
    while (server.isAlive()) {
      List<String> ports = Launch.after("port: ", Files.readAllLines(log));
      if (!ports.isEmpty()) {
        return Integer.parseInt(ports.getFirst());
      }
      Thread.sleep(100);
    }
    throw new IOException("The server did not start; see " + log);
  }

  /** Each upload holds back its last byte until the server has been sent all the others. */
  private void upload(int port, int count) throws IOException {
    String head =
        "POST /echo HTTP/1.1\r\nHost: localhost\r\nExpected-Protocol: HTTP/1.1\r\n"
            + "Content-Type: application/octet-stream\r\nConnection: close\r\n"
            + ("Content-Length: " + SIZE + "\r\n\r\n");
    List<Socket> sockets = new ArrayList<>();
    while (sockets.size() < count) {
      Socket socket = tls.getSocketFactory().createSocket(Traffic.HOST, port);
      sockets.add(socket);
      socket.getOutputStream().write(head.getBytes(US_ASCII));
      socket.getOutputStream().write(body, 0, SIZE - 1);
    }
    for (Socket socket : sockets) {
      try (socket) {
        socket.getOutputStream().write(body, SIZE - 1, 1);
        byte[] reply = socket.getInputStream().readAllBytes();
        int from = reply.length - SIZE;
        if (from < 0 || !Arrays.equals(reply, from, reply.length, body, 0, SIZE)) {
          throw new IOException("An upload did not come back");
        }
      }
    }
  }
}
