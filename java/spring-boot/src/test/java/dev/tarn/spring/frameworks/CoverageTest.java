package dev.tarn.spring.frameworks;

import static dev.tarn.spring.frameworks.EchoApplication.exchange;
import static dev.tarn.spring.frameworks.EchoApplication.start;
import static dev.tarn.spring.frameworks.EchoApplication.url;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.micrometer.NettyPoolMetrics;
import io.netty.channel.ChannelOption;
import java.io.File;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.http.client.ClientHttpRequestFactoryBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ReactorClientHttpRequestFactory;
import org.springframework.http.client.reactive.ReactorClientHttpConnector;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.Http2SslContextSpec;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;

/** Each way to get a server or a client, with Netty's pools still empty afterwards. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class CoverageTest {
  private static final String SOCKET = "guarded socket on TarnByteBufAllocator(shared)";
  private static final String STREAM = "guarded stream on TarnByteBufAllocator(shared)";

  static class Clients {
    @Bean
    HttpClient httpClient() {
      return HttpClient.create().responseTimeout(Duration.ofSeconds(30));
    }

    @Bean
    ClientHttpRequestFactoryBuilder<?> forRestClients() {
      return ClientHttpRequestFactoryBuilder.reactor();
    }

    @Bean
    WebClient unrelatedToBootsBuilder() {
      return WebClient.create();
    }
  }

  /** Its class has another package in each Boot. */
  static class OwnServerFactory {
    @Bean
    static BeanDefinitionRegistryPostProcessor serverFactory() {
      String type =
          Stream.of("web.embedded.netty", "reactor.netty")
              .map("org.springframework.boot.%s.NettyReactiveWebServerFactory"::formatted)
              .filter(name -> ClassUtils.isPresent(name, null))
              .findFirst()
              .orElseThrow();
      return registry -> {
        registry.removeBeanDefinition("nettyReactiveWebServerFactory");
        registry.registerBeanDefinition("own", new RootBeanDefinition(type));
      };
    }
  }

  private static WebClient on(WebClient.Builder builder, HttpClient client) {
    return builder.clientConnector(new ReactorClientHttpConnector(client)).build();
  }

  private static void assertPoolsAreEmpty() {
    assertThat(NettyPoolMetrics.heldBytes()).as("bytes in Netty's pools").isZero();
  }

  @AfterEach
  void noBlockIsLive() {
    await().untilAsserted(NativeHeap.shared()::assertNoLiveBlocks);
  }

  @Test
  void everyKindOfClientOnHttp1() {
    try (var context = start(List.of(Clients.class))) {
      var builders = context.getBeanProvider(WebClient.Builder.class);
      exchange(context, builders.getObject().build(), SOCKET);
      exchange(context, context.getBean(WebClient.class), SOCKET);
      exchange(context, on(WebClient.builder(), context.getBean(HttpClient.class)), SOCKET);
      var tuned = HttpClient.create().option(ChannelOption.SO_KEEPALIVE, true);
      exchange(context, on(builders.getObject(), tuned), SOCKET);
      var blocking = context.getBean(ClientHttpRequestFactoryBuilder.class).build();
      assertThat(blocking).isInstanceOf(ReactorClientHttpRequestFactory.class);
      var request = RestClient.builder().requestFactory(blocking).build().post();
      assertThat(request.uri(url(context, "/echo")).body("tarn").retrieve().body(String.class))
          .isEqualTo("tarn");
      assertPoolsAreEmpty();
    }
  }

  @Test
  void http2OverTls(@TempDir Path directory) throws Exception {
    String keys = directory.resolve("keys.p12").toString();
    String keytool = Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
    var command = new ArrayList<>(List.of(keytool, "-genkeypair", "-keystore", keys));
    command.addAll(List.of("-storepass", "secret", "-keyalg", "EC", "-dname", "CN=localhost"));
    command.addAll(List.of("-ext", "san=ip:127.0.0.1"));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    var trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(KeyStore.getInstance(new File(keys), "secret".toCharArray()));
    var tls =
        Http2SslContextSpec.forClient().configure(each -> each.trustManager(trust)).sslContext();
    try (var context =
        start(
            List.of(Clients.class),
            "--server.http2.enabled=true",
            "--server.ssl.key-store=" + keys,
            "--server.ssl.key-store-password=secret")) {
      HttpClient client =
          context
              .getBean(HttpClient.class)
              .protocol(HttpProtocol.H2)
              .secure(spec -> spec.sslContext(tls));
      exchange(context, on(WebClient.builder(), client), STREAM);
      assertPoolsAreEmpty();
    }
  }

  @Test
  void aServerFactoryOfTheApplicationsOwnAndAManagementPort() {
    try (var context = start(List.of(OwnServerFactory.class))) {
      exchange(context, context.getBean(WebClient.Builder.class).build(), SOCKET);
    }
    try (var context =
        start(List.of(), "--management.server.port=0", "--management.server.address=127.0.0.1")) {
      String port = context.getEnvironment().getProperty("local.management.port");
      var health = context.getBean(WebClient.Builder.class).build().get();
      health.uri("http://127.0.0.1:" + port + "/actuator/health");
      assertThat(health.retrieve().bodyToMono(String.class).block()).contains("UP");
      assertPoolsAreEmpty();
    }
  }

  @Test
  void aPropertyTurnsTheGuardOff() {
    try (var context = start(List.of(), "--tarn.guard=false")) {
      WebClient client = context.getBean(WebClient.Builder.class).build();
      exchange(context, client, "socket on TarnByteBufAllocator(shared)");
      assertPoolsAreEmpty();
    }
  }

  /** Last, because its connections send their preface before Spring lets anyone see them. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aConnectorOfTheApplicationsOwnOnHttp2() {
    try (var context = start(List.of(), "--server.http2.enabled=true")) {
      HttpClient client = HttpClient.create().protocol(HttpProtocol.H2C);
      exchange(context, on(context.getBean(WebClient.Builder.class), client), STREAM);
    }
  }
}
