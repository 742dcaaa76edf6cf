package dev.tarn.cli;

import static dev.tarn.testing.Threads.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrometheusTest extends WithDemo {
  private static final Path MONITORING = Path.of("../../../monitoring").toAbsolutePath();

  private static Map<String, Object> fetch(int port, String path) throws IOException {
    try (InputStream body = URI.create("http://127.0.0.1:" + port + path).toURL().openStream()) {
      return JSON.std.mapFrom(body);
    }
  }

  private static List<?> query(int port, String query) throws IOException {
    return (List<?>)
        field(
            fetch(port, "/api/v1/query?query=" + URLEncoder.encode(query, UTF_8)).get("data"),
            "result");
  }

  private static Object field(Object json, String name) {
    return ((Map<?, ?>) json).get(name);
  }

  private static List<String> panelQueries() throws IOException {
    var panels =
        (List<?>)
            JSON.std.mapFrom(MONITORING.resolve("grafana-dashboard.json").toFile()).get("panels");
    return panels.stream()
        .flatMap(panel -> ((List<?>) field(panel, "targets")).stream())
        .map(
            target ->
                field(target, "expr")
                    .toString()
                    .replace("$heap", ".*")
                    .replace("$__rate_interval", "1m"))
        .toList();
  }

  @Test
  void everyPanelHasDataAndTheHeapsNameIsText(@TempDir Path directory) throws Exception {
    int port;
    try (var probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = probe.getLocalPort();
    }
    Path config =
        Files.writeString(
            directory.resolve("prometheus.yml"),
            """
        global: {scrape_interval: 500ms}
        rule_files: ['%s']
        scrape_configs: [{job_name: demo, static_configs: [{targets: ['127.0.0.1:%d']}]}]
        """
                .formatted(MONITORING.resolve("alerts.yml"), demo.port()));
    Process prometheus =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + directory.resolve("data"),
                "--web.listen-address=127.0.0.1:" + port)
            .redirectError(Redirect.DISCARD)
            .start();
    try {
      assertThat(panelQueries()).hasSizeGreaterThan(10);
      for (String query : panelQueries()) {
        await().alias(query).ignoreExceptions().until(() -> !query(port, query).isEmpty());
      }
      assertThat(field(field(query(port, "tarn_memory_limit_bytes").getFirst(), "metric"), "heap"))
          .isEqualTo(NAME);
      assertThat(fetch(demo.port(), "/stats")).containsEntry("name", NAME);
    } finally {
      prometheus.destroyForcibly().waitFor();
    }
  }

  @Test
  void theAlertRulesPassTheirTests() throws Exception {
    Process promtool =
        new ProcessBuilder(
                "promtool", "test", "rules", MONITORING.resolve("alerts.test.yml").toString())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(promtool.getInputStream().readAllBytes(), UTF_8)).contains("SUCCESS");
    assertThat(promtool.waitFor()).isZero();
  }
}
