package dev.tarn.spring.frameworks;

import static dev.tarn.spring.frameworks.EchoApplication.start;
import static dev.tarn.spring.frameworks.EchoApplication.url;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.Buffer;
import dev.tarn.NativeHeap;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

class EndpointTest {
  private static final String NAME = "<script>\"é\"</script>";
  private static final String EXPOSE = "--management.endpoints.web.exposure.include=tarn";
  private static final String BROWSER = "text/html,application/xml;q=0.9,*/*;q=0.8";

  static class TwoHeaps {
    @Bean
    @Primary
    NativeHeap web() {
      return NativeHeap.builder().name("requests").limit("64m").build();
    }

    @Bean
    NativeHeap cache() {
      return NativeHeap.builder().name(NAME).limit("32m").build();
    }
  }

  private static HttpResponse<String> ask(
      ApplicationContext context, String method, String path, String accept) throws Exception {
    try (var client = HttpClient.newHttpClient()) {
      return client.send(
          HttpRequest.newBuilder(URI.create(url(context, "/actuator/tarn" + path)))
              .method(method, BodyPublishers.noBody())
              .header("Accept", accept)
              .build(),
          BodyHandlers.ofString());
    }
  }

  private static String get(ApplicationContext context, String path, String accept, String type)
      throws Exception {
    HttpResponse<String> answer = ask(context, "GET", path, accept);
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    assertThat(answer.headers().firstValue("Content-Type").orElseThrow()).contains(type);
    return answer.body();
  }

  private static Object field(String json, String... path) {
    Object value = JsonParserFactory.getJsonParser().parseMap(json);
    for (String key : path) {
      value = ((Map<?, ?>) value).get(key);
    }
    return value;
  }

  @Test
  void itIsNotExposedUnlessAskedFor() throws Exception {
    try (var context = start(List.of())) {
      assertThat(ask(context, "GET", "", "*/*").statusCode()).isEqualTo(404);
      assertThat(ask(context, "POST", "/trim", "*/*").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void readOnlyAccessLeavesOutTrim() throws Exception {
    try (var context = start(List.of(), EXPOSE, "--management.endpoint.tarn.access=read-only")) {
      assertThat(field(get(context, "", "*/*", "json"), "tarnHeap", "name")).isEqualTo("shared");
      assertThat(ask(context, "POST", "/trim", "*/*").statusCode()).isBetween(404, 405);
    }
  }

  @Test
  void itShowsAndTrimsEveryHeap() throws Exception {
    try (var context = start(List.of(TwoHeaps.class), EXPOSE)) {
      NativeHeap cache = context.getBean("cache", NativeHeap.class);
      try (Buffer _ = cache.allocate(20 << 20)) {
        String figures = get(context, "", "*/*", "json");
        assertThat(field(figures, "web", "limitBytes")).isEqualTo(64 << 20);
        assertThat(field(figures, "cache", "name")).isEqualTo(NAME);
        assertThat(field(figures, "cache", "pressure")).isEqualTo("MODERATE");
        for (String accept : List.of("*/*", BROWSER)) {
          assertThat(field(get(context, "/profile", accept, "json"), "heap")).isEqualTo("requests");
          assertThat(field(get(context, "/profile/cache", accept, "json"), "holders").toString())
              .contains("itShowsAndTrimsEveryHeap");
          assertThat(get(context, "/folded/cache", accept, "text/plain"))
              .containsPattern("itShowsAndTrimsEveryHeap.* \\d+\n");
          assertThat(get(context, "/page/cache", accept, "text/html"))
              .contains("<html")
              .containsPattern("(?i)é|\\\\u00e9")
              .doesNotContain(NAME);
        }
        assertThat(get(context, "/page", "text/html", "text/html")).contains("requests");
      }
      assertThat(ask(context, "GET", "/trim", "*/*").statusCode()).isEqualTo(404);
      assertThat(ask(context, "POST", "/page", "*/*").statusCode()).isEqualTo(404);
      assertThat(ask(context, "GET", "/page/nobody", "*/*").body()).contains("web", "cache");
      cache.allocate(100_000).close();
      String trimmed = ask(context, "POST", "/trim", "*/*").body();
      assertThat((Integer) field(trimmed, "cache", "returnedBytes")).isPositive();
      assertThat(cache.stats().cachedBytes()).isZero();
    }
  }
}
