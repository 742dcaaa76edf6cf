package dev.tarn.bench.jmh;

import dev.tarn.NativeHeap;
import dev.tarn.bench.harness.Children;
import dev.tarn.bench.report.Table;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/**
 * What the overload guard adds to the codec rows. JMH's forks differ by more than that, so here a
 * guarded and an unguarded copy of a row take turns in one JVM, and the median ratio counts.
 */
public final class GuardCost {
  private static final int LIMIT = 1 << 30;
  private static final int BATCH = 200;
  private static final long PHASE_NANOS = 1_100_000_000;

  private GuardCost() {}

  public static void run() throws IOException, InterruptedException {
    Table.head("Cost of the guard, %", Stream.of("Heap nearly empty", "Heap a quarter full"));
    for (String codec : CodecBench.CODECS) {
      for (String size : List.of("300", "16000")) {
        List<String> costs = Children.output(Children.jvm(GuardCost.class, codec, size));
        Table.line(codec + " " + size + " B", costs.stream());
      }
    }
  }

  public static void main(String[] args) throws Exception {
    var task = new FutureTask<>(() -> compare(args[0], Integer.parseInt(args[1])));
    new FastThreadLocalThread(task).start();
    task.get().forEach(cost -> System.out.println(Table.figure(cost)));
  }

  private static List<Double> compare(String codec, int size) throws Exception {
    NativeHeap heap = NativeHeap.builder().limit(LIMIT).build();
    var watched = new TarnByteBufAllocator(heap);
    CodecBench plain = row(codec, size, new TarnByteBufAllocator(heap));
    CodecBench guarded = row(codec, size, watched);
    guarded.payload = plain.payload; // an array's alignment changes the time to copy it
    guarded.guard();
    double asleep = settledCost(plain, guarded);
    ByteBuf ballast = watched.directBuffer(LIMIT / 4);
    double awake = settledCost(plain, guarded);
    ballast.release();
    return List.of(asleep, awake);
  }

  private static CodecBench row(String codec, int size, TarnByteBufAllocator allocator)
      throws Exception {
    var row = new CodecBench();
    row.codec = codec;
    row.size = size;
    row.setUp(allocator);
    return row;
  }

  private static double settledCost(CodecBench plain, CodecBench guarded) {
    percentCost(plain, guarded); // warms up
    return percentCost(plain, guarded);
  }

  private static double percentCost(CodecBench plain, CodecBench guarded) {
    double[] ratios = new double[100_000];
    int rounds = 0;
    for (long start = System.nanoTime();
        System.nanoTime() - start < PHASE_NANOS && rounds < ratios.length; ) {
      double before = time(plain);
      ratios[rounds++] = (time(guarded) + time(guarded)) / (before + time(plain));
    }
    Arrays.sort(ratios, 0, rounds);
    return 100 * (ratios[rounds / 2] - 1);
  }

  private static double time(CodecBench row) {
    long start = System.nanoTime();
    for (int i = 0; i < BATCH; i++) {
      row.send();
    }
    return (double) (System.nanoTime() - start);
  }
}
