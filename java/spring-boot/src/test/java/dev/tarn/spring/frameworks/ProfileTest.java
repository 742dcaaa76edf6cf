package dev.tarn.spring.frameworks;

import static dev.tarn.spring.frameworks.EchoApplication.start;
import static dev.tarn.spring.frameworks.EchoApplication.url;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.tarn.HeapProfile;
import dev.tarn.NativeHeap;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DataBufferUtils;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class ProfileTest {
  /** Enough for some 250 samples, whose sum is then right to about 6%. */
  private static final int TO_KEEP = 6000;

  @RestController
  static class UploadController {
    final Queue<DataBuffer> kept = new ConcurrentLinkedQueue<>();
    final AtomicLong seen = new AtomicLong();

    @PostMapping("/upload")
    Mono<Void> upload(@RequestBody Flux<DataBuffer> body) {
      return body.doOnNext(
              part -> {
                if (seen.incrementAndGet() % 200 == 0) {
                  kept.add(DataBufferUtils.retain(part));
                }
                DataBufferUtils.release(part);
              })
          .then();
    }
  }

  @Test
  void aControllerThatKeepsOneBufferIn200IsTheTopHolder() throws Exception {
    try (var context = start(List.of(UploadController.class))) {
      var controller = context.getBean(UploadController.class);
      NativeHeap heap = context.getBean(NativeHeap.class);
      URI server = URI.create(url(context, "/"));
      try (var socket = new Socket(server.getHost(), server.getPort())) {
        OutputStream out = socket.getOutputStream();
        out.write(
            "POST /upload HTTP/1.1\r\nHost: test\r\nContent-Length: 1000000000000\r\n\r\n"
                .getBytes(StandardCharsets.US_ASCII));
        byte[] part = new byte[1 << 16];
        while (controller.seen.get() < 200L * TO_KEEP) {
          out.write(part);
        }
      }
      await().until(() -> heap.stats().liveBlocks() <= controller.kept.size());
      HeapProfile profile = heap.profile();
      assertThat(profile.holders().getFirst().name())
          .as(profile.describe(3))
          .contains("UploadController");
      assertThat(profile.holders().getFirst().bytes())
          .isCloseTo(heap.stats().liveBytes(), withinPercentage(25));
      controller.kept.forEach(DataBufferUtils::release);
      await().untilAsserted(heap::assertNoLiveBlocks);
    }
  }
}
