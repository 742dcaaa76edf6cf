package dev.tarn.frameworks;

import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.testing.WithHeap;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.DisposableServer;
import reactor.netty.http.HttpProtocol;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.server.HttpServer;

class ReactorNettyTest extends WithHeap {
  @ParameterizedTest
  @EnumSource(names = {"HTTP11", "H2C"})
  void bodiesAreEchoed(HttpProtocol protocol) {
    var allocator = new TarnByteBufAllocator(heap);
    HttpServer server = HttpServer.create().childOption(ChannelOption.ALLOCATOR, allocator);
    HttpClient client = HttpClient.create().option(ChannelOption.ALLOCATOR, allocator);

    DisposableServer bound =
        server
            .host("127.0.0.1")
            .protocol(protocol)
            .handle((request, response) -> response.send(request.receive().retain()))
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
                        .send((_, out) -> out.sendByteArray(Mono.just(body)))
                        .responseContent()
                        .aggregate()
                        .asByteArray(),
                8)
            .collectList()
            .block(Duration.ofMinutes(1));
    bound.disposeNow();
    assertThat(answers).hasSize(100).allMatch(answer -> Arrays.equals(answer, body));
    assertThat(heap.stats().allocatedBytes()).isGreaterThan(2 * 100L * body.length);
    await().untilAsserted(heap::assertNoLiveBlocks);
  }
}
