package dev.tarn.bench.overload;

import static org.springframework.web.reactive.function.BodyInserters.fromDataBuffers;

import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.web.reactive.function.client.WebClient;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;

/** A WebFlux gateway that streams bodies both ways. Tarn comes in through the starter alone. */
@EnableAutoConfiguration
public class Gateway {
  public static void main(String[] args) throws IOException, InterruptedException {
    // Otherwise stalled clients use up the connections to the origin, whatever the allocator.
    System.setProperty("reactor.netty.pool.maxConnections", "4000");
    var application = new SpringApplication(Gateway.class);
    application.setDefaultProperties(
        Map.of(
            "server.address", "127.0.0.1",
            "server.port", "0",
            "server.http2.enabled", "true",
            "spring.main.banner-mode", "off",
            "management.endpoints.web.exposure.include", "health,prometheus"));
    var settings = application.run().getEnvironment();
    Gauge.report(settings.getRequiredProperty("local.server.port", Integer.class));
  }

  @Bean
  NettyServerCustomizer smallSocketBuffers() {
    return server -> server.childOption(ChannelOption.SO_SNDBUF, Origin.SOCKET_BUFFER);
  }

  @Bean
  RouterFunction<ServerResponse> routes(WebClient.Builder clients) {
    WebClient origin =
        clients.baseUrl("http://127.0.0.1:" + Integer.getInteger("overload.origin")).build();
    return RouterFunctions.route()
        .GET(
            "/bytes/{count}",
            request -> {
              var answer = origin.get().uri("/bytes/{count}", request.pathVariables()).retrieve();
              return ServerResponse.ok().body(fromDataBuffers(answer.bodyToFlux(DataBuffer.class)));
            })
        .POST(
            "/upload",
            request ->
                origin
                    .post()
                    .uri("/upload")
                    .body(fromDataBuffers(request.bodyToFlux(DataBuffer.class)))
                    .retrieve()
                    .toBodilessEntity()
                    .then(ServerResponse.ok().build()))
        .build();
  }
}
