package dev.tarn.netty;

import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ArrayCacheTest {
  @Test
  void noTwoThreadsHoldOneArray() throws Exception {
    inParallel(
        16, // more than there are stripes, so that threads meet on a slot
        thread -> {
          var random = new Random(thread);
          byte[] mine = new byte[256];
          Arrays.fill(mine, (byte) thread);
          for (int round = 0; round < 100_000; round++) {
            byte[] array = ArrayCache.take(256 << random.nextInt(2), Integer.MAX_VALUE);
            System.arraycopy(mine, 0, array, 0, mine.length);
            if (round % 64 == 0) {
              Thread.yield();
            }
            assertThat(Arrays.mismatch(array, 0, mine.length, mine, 0, mine.length)).isNegative();
            ArrayCache.give(array);
          }
        });
  }
}
