package dev.tarn.spring.frameworks;

import static dev.tarn.spring.frameworks.EchoApplication.start;
import static dev.tarn.spring.frameworks.EchoApplication.url;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.micrometer.NettyPoolMetrics;
import dev.tarn.setup.Platform;
import dev.tarn.setup.Tarn;
import dev.tarn.testing.Forked;
import io.netty.buffer.ByteBufAllocator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.web.reactive.function.client.WebClient;

class UnderAgentTest {
  private static final String AGENT = "-javaagent:" + System.getProperty("agent.jar");

  private static void echoOnNettysDefaultAllocator(ApplicationContext context) {
    var request = WebClient.create().post().uri(url(context, "/echo")).bodyValue("tarn");
    var answer = request.retrieve().toEntity(String.class).block();
    assertThat(answer.getBody()).isEqualTo("tarn");
    assertThat(answer.getHeaders().getFirst("Server-Channel"))
        .contains(ByteBufAllocator.DEFAULT.getClass().getSimpleName());
  }

  @Test
  void theStarterSetsTheAgentsHeapAndNoAllocator() throws Exception {
    String log =
        Forked.run(
            () -> {
              try (var context = start(List.of(), "--tarn.limit=64MB", "--tarn.guard=false")) {
                echoOnNettysDefaultAllocator(context);
                NativeHeap heap = context.getBean(NativeHeap.class);
                assertThat(heap.stats().limitBytes()).isEqualTo(64 << 20);
                assertThat(heap.stats().allocations()).isPositive();
                assertThat(Platform.guardIsOn()).isFalse();
                assertThat(NettyPoolMetrics.heldBytes()).isZero();
                assertThat(Tarn.allocator()).isSameAs(ByteBufAllocator.DEFAULT);
                await().untilAsserted(heap::assertNoLiveBlocks);
              }
            },
            AGENT);
    assertThat(log).containsOnlyOnce("through the agent, with a limit of 64.0 MiB");
  }

  @Test
  void aSpringPropertyTurnsTheAgentOffToo() throws Exception {
    Forked.run(
        () -> {
          try (var context = start(List.of(), "--tarn.enabled=false")) {
            echoOnNettysDefaultAllocator(context);
            assertThat(NettyPoolMetrics.heldBytes()).isPositive();
            assertThat(NativeHeap.all()).isEmpty();
          }
        },
        AGENT);
  }
}
