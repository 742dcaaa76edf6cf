package dev.tarn;

import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.tarn.testing.Forked;
import dev.tarn.testing.ManualClock;
import dev.tarn.testing.WithHeap;
import org.junit.jupiter.api.Test;

class NodeSharingTest extends WithHeap {
  @Test
  void atomicAccessorsLoseNoUpdate() throws Exception {
    try (Node node = heap.newNode(0, 24)) {
      inParallel(
          4,
          _ -> {
            for (int i = 0; i < 10_000; i++) {
              node.getAndAddLong(0, 2);
              node.getAndAddInt(8, 3);
              int count;
              do {
                count = node.getIntVolatile(12);
              } while (!node.compareAndSetInt(12, count, count + 1));
            }
          });
      assertThat(node.getLongVolatile(0)).isEqualTo(80_000);
      assertThat(node.getInt(8)).isEqualTo(120_000);
      assertThat(node.getInt(12)).isEqualTo(40_000);
      node.setLongVolatile(16, 7);
      node.setIntVolatile(12, 5);
      assertThat(node.compareAndSetLong(16, 6, 8)).isFalse();
      assertThat(node.compareAndSetLong(16, 7, node.getInt(12))).isTrue();
      assertThat(node.getLong(16)).isEqualTo(5);
      assertThatIllegalArgumentException().isThrownBy(() -> node.getLongVolatile(4));
      assertThatIndexOutOfBoundsException().isThrownBy(() -> node.getAndAddInt(24, 1));
    }
  }

  @Test
  void aLoanKeepsItsBytesPastTheHandle() {
    Node node = heap.newNode(1, 8);
    node.store(0, node);
    node.setByte(7, (byte) 42);
    Loan loan = node.borrow();
    node.close();
    assertThatIllegalStateException().isThrownBy(node::borrow);
    assertThat(heap.collect().freedNodes()).isZero();
    assertThat(loan.bytes().get(7)).isEqualTo((byte) 42);
    loan.close();
    assertThatIllegalStateException().isThrownBy(loan::bytes);
    assertThat(heap.collect().freedNodes()).isOne();
  }

  @Test
  void aNewNodeThatRacesTheCloseIsRefusedOrCollectable() throws Exception {
    for (int round = 0; round < 300; round++) {
      var clock = new ManualClock();
      NativeHeap closing = clock.builder().build();
      closing.newNode(0, 0).close();
      inParallel(
          2,
          thread -> {
            if (thread == 0) {
              closing.close();
              return;
            }
            assertThatIllegalStateException()
                .isThrownBy(
                    () -> {
                      while (true) {
                        try (Node loop = closing.newNode(1, 0)) {
                          loop.store(0, loop);
                        }
                      }
                    })
                .withMessageContaining("is closed");
          });
      clock.advanceSeconds(10);
      assertThat(closing.stats().committedBytes()).isZero();
    }
  }

  private static void forgetsALoad(Node root) {
    root.load(0);
  }

  private static void forgetsAWeakHandle(Node root) {
    root.weak();
  }

  @Test
  void forgottenHandlesAreReportedWithTheCallThatMadeThem() throws Exception {
    String log =
        Forked.run(
            () -> {
              NativeHeap leaky = NativeHeap.builder().build();
              try (Node root = leaky.newNode(1, 1000)) {
                root.store(0, root);
                for (int i = 0; i < 500; i++) {
                  forgetsALoad(root);
                  forgetsAWeakHandle(root);
                }
              }
              assertThat(leaky.profile().holders().getFirst().name()).contains("forgetsALoad");
              System.gc();
              await()
                  .until(
                      () -> leaky.profile().holders().stream().allMatch(h -> h.leakedBytes() > 0));
            });
    assertThat(log)
        .contains("Each was a Node", "forgetsALoad", "Each was a WeakNode", "forgetsAWeakHandle");
  }
}
