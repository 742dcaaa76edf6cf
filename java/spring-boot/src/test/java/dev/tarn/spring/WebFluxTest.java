package dev.tarn.spring;

import static dev.tarn.testing.Threads.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.micrometer.core.instrument.MeterRegistry;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;

class WebFluxTest {
  @Configuration(proxyBeanMethods = false)
  @EnableAutoConfiguration
  static class Application {
    @Bean
    NativeHeap heap() {
      return NativeHeap.builder().name("web").limit("512m").build();
    }

    @Bean
    RouterFunction<ServerResponse> echo() {
      return RouterFunctions.route()
          .POST(
              "/",
              request ->
                  request
                      .bodyToMono(String.class)
                      .flatMap(
                          body ->
                              ServerResponse.ok()
                                  .bodyValue(
                                      allocatorOf(request.exchange().getResponse().bufferFactory())
                                          + body)))
          .build();
    }
  }

  private static Object allocatorOf(Object factory) {
    return ((NettyDataBufferFactory) factory).getByteBufAllocator();
  }

  @Test
  void serverAndWebClientRunOnTheApplicationsHeap() {
    try (var context =
        SpringApplication.run(Application.class, "--server.address=127.0.0.1", "--server.port=0")) {
      WebClient client =
          context
              .getBean(WebClient.Builder.class)
              .baseUrl(
                  "http://127.0.0.1:" + context.getEnvironment().getProperty("local.server.port"))
              .build();
      String body = "tarn".repeat(50_000);
      for (int i = 0; i < 50; i++) {
        DataBuffer answer =
            DataBufferUtils.join(
                    client.post().bodyValue(body).retrieve().bodyToFlux(DataBuffer.class))
                .block();
        assertThat(allocatorOf(answer.factory()))
            .isSameAs(context.getBean(TarnByteBufAllocator.class));
        assertThat(answer.toString(UTF_8)).isEqualTo("TarnByteBufAllocator(web)" + body);
        DataBufferUtils.release(answer);
      }
      NativeHeap heap = context.getBean(NativeHeap.class);
      await().untilAsserted(heap::assertNoLiveBlocks);
      assertThat(
              context
                  .getBean(MeterRegistry.class)
                  .get("tarn.allocations")
                  .tag("heap", "web")
                  .functionCounter()
                  .count())
          .isGreaterThan(200);
    }
  }

  @Test
  void aPropertyTurnsItOff() {
    try (var context =
        SpringApplication.run(
            Application.class,
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--tarn.enabled=false")) {
      assertThat(context.getBeansOfType(TarnByteBufAllocator.class)).isEmpty();
    }
  }
}
