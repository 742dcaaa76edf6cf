package dev.tarn.frameworks;

import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.micrometer.NettyPoolMetrics;
import dev.tarn.testing.Forked;

/** Runs traffic in a JVM of its own, where no other test can have used Netty's pools. */
final class OnlyTarn {
  /** Netty's OpenSsl class takes a buffer from the default pool as it is initialized. */
  private static final String WITHOUT_OPENSSL = "-Dio.netty.handler.ssl.noOpenSsl=true";

  private OnlyTarn() {}

  static void serves(long leastBytes, Forked.Body traffic) throws Exception {
    Forked.run(
        () -> {
          traffic.run();
          NativeHeap heap = NativeHeap.shared();
          assertThat(NettyPoolMetrics.heldBytes()).as("bytes in Netty's pools").isZero();
          assertThat(heap.stats().allocatedBytes()).isGreaterThan(leastBytes);
          await().untilAsserted(heap::assertNoLiveBlocks);
        },
        WITHOUT_OPENSSL);
  }
}
