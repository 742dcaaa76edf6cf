package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.WithSimulatedTime;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Garbage is bounded, and so is the collector's work inside one call. */
class NodeBoundsTest extends WithSimulatedTime {
  @Test
  void manyThreadsCannotOutrunTheCollector() throws Exception {
    try (NativeHeap real = NativeHeap.builder().limit("80m").build()) {
      try (Node root = real.newNode(64, 0)) {
        inParallel(
            16,
            thread -> {
              var random = new Random(thread);
              for (int i = 0; i < 40_000; i++) {
                try (Node loop = real.newNode(1, 1000)) {
                  loop.store(0, loop);
                  root.store(random.nextInt(64), loop);
                }
                if (i % 256 == 0) {
                  assertThat(real.stats().liveBytes()).isLessThan(64 * MIB);
                }
              }
            });
      }
      real.assertNoLiveBlocks();
    }
  }

  private Node chain(int length, boolean backLinks) {
    Node head = heap.newNode(2, 0);
    for (int i = 1; i < length; i++) {
      try (Node rest = head) {
        head = heap.newNode(2, 0);
        head.store(0, rest);
        rest.store(1, backLinks ? head : null);
      }
    }
    return head;
  }

  /** No time passes, so only this thread can collect. */
  private long freedByOneRoundOfHelp() {
    long before = heap.stats().liveNodes();
    heap.newNode(0, 65 << 10).close();
    return before - heap.stats().liveNodes();
  }

  @Test
  void aThreadThatHelpsLeavesALongChainToTheBackground() {
    try (Node root = heap.newNode(1, 0)) {
      try (Node head = chain(50_000, false)) {
        root.store(0, head);
      }
      root.store(0, null);
      assertThat(freedByOneRoundOfHelp()).isBetween(1L, 4096L);
      clock.advanceSeconds(1);
      assertThat(heap.stats().liveNodes()).isOne();
    }
  }

  @Test
  void aThreadThatHelpsLeavesALargeCycleToTheBackground() {
    Node head = chain(50_000, true);
    heap.collect();
    head.close();
    assertThat(freedByOneRoundOfHelp()).isZero();
    clock.advanceSeconds(60);
    assertThat(heap.stats().liveNodes()).isZero();
  }

  @Test
  void candidatesThatAHelperCannotGetToAreNotLost() {
    Node[] loops = new Node[20_000];
    for (int i = 0; i < loops.length; i++) {
      loops[i] = heap.newNode(1, 0);
      loops[i].store(0, loops[i]);
    }
    for (Node each : loops) {
      each.close();
    }
    assertThat(freedByOneRoundOfHelp()).isBetween(1L, 4096L);
    clock.advanceSeconds(2);
    assertThat(heap.stats().liveNodes()).isZero();
  }
}
