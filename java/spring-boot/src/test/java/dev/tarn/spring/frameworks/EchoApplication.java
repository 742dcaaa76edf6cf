package dev.tarn.spring.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.OverloadGuard;
import io.netty.channel.Channel;
import io.netty.handler.codec.http2.Http2StreamChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.ServerHttpRequestDecorator;
import org.springframework.http.server.reactive.ServerHttpResponse;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.reactive.function.BodyInserter;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

/** Echoes bodies. Each end copies them into buffers from its own channel's allocator. */
@EnableAutoConfiguration
@RestController
class EchoApplication {
  private static final byte[] BODY = new byte[200_000];

  static {
    new Random(1).nextBytes(BODY);
  }

  @PostMapping("/echo")
  Mono<Void> echo(ServerHttpRequest request, ServerHttpResponse response) {
    Channel channel = ServerHttpRequestDecorator.<Connection>getNativeRequest(request).channel();
    response.getHeaders().add("Server-Channel", describe(channel));
    return DataBufferUtils.join(request.getBody())
        .flatMap(
            body -> {
              DataBuffer copy = response.bufferFactory().allocateBuffer(1).write(body);
              DataBufferUtils.release(body);
              return response.writeWith(Mono.just(copy));
            });
  }

  /** Such as "guarded stream on TarnByteBufAllocator(shared)". */
  private static String describe(Channel channel) {
    return (OverloadGuard.isWatching(channel) ? "guarded " : "")
        + (channel instanceof Http2StreamChannel ? "stream" : "socket")
        + " on "
        + channel.alloc();
  }

  static ConfigurableApplicationContext start(List<Class<?>> beans, String... arguments) {
    return new SpringApplicationBuilder(EchoApplication.class)
        .sources(beans.toArray(Class<?>[]::new))
        .properties("server.address=127.0.0.1", "server.port=0", "spring.main.banner-mode=off")
        .run(arguments);
  }

  static String url(ApplicationContext context, String path) {
    var environment = context.getEnvironment();
    return (environment.containsProperty("server.ssl.key-store") ? "https" : "http")
        + "://127.0.0.1:"
        + environment.getProperty("local.server.port")
        + path;
  }

  /** Checks every byte, and that the channels at both ends fit the description. */
  static void exchange(ApplicationContext context, WebClient client, String description) {
    BodyInserter<Object, ClientHttpRequest> body =
        (request, _) -> {
          Channel channel = request.<Connection>getNativeRequest().channel();
          assertThat(describe(channel)).as("the client's channel").isEqualTo(description);
          assertThat(((NettyDataBufferFactory) request.bufferFactory()).getByteBufAllocator())
              .isSameAs(channel.alloc());
          return request.writeWith(
              Mono.just(request.bufferFactory().allocateBuffer(1).write(BODY)));
        };
    var answers =
        Flux.range(0, 20)
            .flatMap(
                _ ->
                    client
                        .post()
                        .uri(url(context, "/echo"))
                        .body(body)
                        .retrieve()
                        .toEntity(byte[].class),
                4)
            .collectList()
            .block(Duration.ofMinutes(1));
    assertThat(answers).hasSize(20).allMatch(answer -> Arrays.equals(answer.getBody(), BODY));
    assertThat(answers)
        .map(answer -> answer.getHeaders().getFirst("Server-Channel"))
        .containsOnly(description);
  }
}
