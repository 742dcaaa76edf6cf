package dev.tarn.internal.counts;

import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AddressQueueTest {
  @Test
  void everyAddressIsTakenOnceWhileProducersAndDrainsRace() throws Exception {
    int each = 500_000;
    int producers = Math.min(32, 2 * AddressQueue.STRIPES); // so that some share a stripe
    var queue = new AddressQueue(() -> {});
    var adding = new AtomicInteger(producers);
    var taken = new BitSet();
    inParallel(
        producers + 1,
        thread -> {
          if (thread < producers) {
            for (long i = 1; i <= each; i++) {
              if (!queue.offer((long) thread * each + i)) {
                throw new AssertionError("The Java heap is full");
              }
            }
            adding.decrementAndGet();
            return;
          }
          for (boolean last = false; !last; ) {
            last = adding.get() == 0;
            var batch = new AddressQueue.Batch();
            queue.takeAll(batch);
            for (long address = batch.next(); address != 0; address = batch.next()) {
              if (taken.get((int) address)) {
                throw new AssertionError(address + " was taken twice");
              }
              taken.set((int) address);
            }
          }
        });
    assertThat(taken.cardinality()).isEqualTo(producers * each);
    assertThat(queue.size()).isZero();
  }
}
