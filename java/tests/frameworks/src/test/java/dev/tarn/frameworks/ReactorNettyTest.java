package dev.tarn.frameworks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.setup.TarnReactor;
import dev.tarn.testing.Forked;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;

class ReactorNettyTest {
  @ParameterizedTest
  @EnumSource(names = {"HTTP11", "H2C"})
  void bodiesAreEchoed(HttpProtocol protocol) throws Exception {
    OnlyTarn.serves(3 * 100 * 300_000, () -> echo(protocol));
  }

  @Test
  void whereTarnIsOffNettysPoolServes() throws Exception {
    Forked.run(
        () -> {
          echo(HttpProtocol.H2C);
          assertThat(NativeHeap.all()).isEmpty();
        },
        "-Dtarn.enabled=false");
  }

  private static void echo(HttpProtocol protocol) {
    HttpServer server = TarnReactor.server(HttpServer.create());
    HttpClient client = TarnReactor.client(HttpClient.create());

    DisposableServer bound =
        server
            .host("127.0.0.1")
            .protocol(protocol)
            .handle(
                (request, response) ->
                    response.send(
                        request.receive().map(part -> response.alloc().buffer().writeBytes(part))))
            .bindNow();
    byte[] body = new byte[300_000];
    new Random(1).nextBytes(body);
    List<byte[]> answers =
        Flux.range(0, 100)
            .flatMap(
                _ ->
                    client
                        .protocol(protocol)
                        .remoteAddress(bound::address)
                        .post()
                        .uri("/")
                        .send(
                            (_, out) -> out.send(Mono.just(out.alloc().buffer().writeBytes(body))))
                        .responseContent()
                        .aggregate()
                        .asByteArray(),
                8)
            .collectList()
            .block(Duration.ofMinutes(1));
    bound.disposeNow();
    assertThat(answers).hasSize(100).allMatch(answer -> Arrays.equals(answer, body));
  }
}
