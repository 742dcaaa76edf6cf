package dev.tarn.netty;

import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.join;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class ArrayCacheTest {
  @Test
  void eventLoopsKeepTheirOwnArraysAndCountExactly() throws Exception {
    var tally = new Tally();
    var loops = new ArrayList<FutureTask<Void>>();
    for (int loop = 0; loop < 20; loop++) { // more than the tally has cells
      Runnable work =
          () -> {
            byte[] first = ArrayCache.take(1000, Integer.MAX_VALUE);
            for (int round = 0; round < 50_000; round++) {
              ArrayCache.give(first);
              assertThat(ArrayCache.take(600, Integer.MAX_VALUE)).isSameAs(first);
              tally.add(3);
            }
          };
      loops.add(new FutureTask<>(work, null));
      new FastThreadLocalThread(loops.getLast()).start();
    }
    for (var loop : loops) {
      tally.add(-1);
      join(loop);
    }
    assertThat(tally.sum()).isEqualTo(20 * 50_000 * 3 - 20);
  }

  @Test
  @SuppressWarnings("ThreadPriorityCheck") // it mixes the threads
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
