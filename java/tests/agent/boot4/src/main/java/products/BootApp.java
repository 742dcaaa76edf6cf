package products;

import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.NullMarked;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.Http11SslContextSpec;
import reactor.netty.http.Http2SslContextSpec;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.resources.ConnectionProvider;
import reactor.netty.tcp.SslProvider.GenericSslContextSpec;

/** A WebFlux server with TLS that calls itself. With the argument {@code serve} it only serves. */
@NullMarked
@SpringBootApplication
@RestController
public class BootApp {
  @PostMapping("/echo")
  byte[] echo(
      ServerHttpRequest request,
      @RequestHeader("Expected-Protocol") String expected,
      @RequestBody byte[] body) {
    HttpServerRequest actual = ServerHttpRequestDecorator.getNativeRequest(request);
    if (!actual.protocol().equals(expected)) {
      throw new IllegalStateException(actual.protocol() + " is not " + expected);
    }
    return body;
  }

  public static void main(String[] args) throws Exception {
    var application = new SpringApplication(BootApp.class);
    application.setDefaultProperties(
        Map.of(
            "server.address",
            Traffic.HOST,
            "server.port",
            "0",
            "server.http2.enabled",
            "true",
            "server.ssl.key-store",
            Traffic.identity().getPath(),
            "server.ssl.key-store-password",
            Traffic.PASSWORD,
            "spring.http.codecs.max-in-memory-size",
            "16MB"));
    var context = application.run();
    String port = context.getEnvironment().getRequiredProperty("local.server.port");
    if (List.of(args).contains("serve")) {
      System.out.println("port: " + port);
      return;
    }
    try (context) {
      TrustManagerFactory trust = Traffic.trust(Traffic.identity());
      var http2 = Http2SslContextSpec.forClient().configure(tls -> tls.trustManager(trust));
      call(port, "HTTP/2.0", HttpProtocol.H2, http2);
      var http11 = Http11SslContextSpec.forClient().configure(tls -> tls.trustManager(trust));
      call(port, "HTTP/1.1", HttpProtocol.HTTP11, http11);
    }
  }

  /** With a connector, a pool and timeouts of its own, which no Spring customizer reaches. */
  private static void call(
      String port, String name, HttpProtocol protocol, GenericSslContextSpec<?> tls)
      throws Exception {
    ConnectionProvider pool = ConnectionProvider.builder(name).maxConnections(4).build();
    HttpClient tuned =
        HttpClient.create(pool)
            .protocol(protocol)
            .secure(spec -> spec.sslContext(tls))
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 30_000)
            .responseTimeout(Duration.ofMinutes(1));
    WebClient client =
        WebClient.builder()
            .clientConnector(new ReactorClientHttpConnector(tuned))
            .codecs(codecs -> codecs.defaultCodecs().maxInMemorySize(Traffic.LARGEST))
            .baseUrl("https://" + Traffic.HOST + ":" + port + "/echo")
            .defaultHeader("Expected-Protocol", name)
            .build();
    Traffic.run(
        name,
        message ->
            Objects.requireNonNull(
                client.post().bodyValue(message).retrieve().bodyToMono(byte[].class).block()));
    pool.disposeLater().block();
  }
}
