package dev.tarn.bench.process;

import dev.tarn.NativeHeap;
import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.Sizes;
import dev.tarn.bench.report.Table;

/** Takes "start" or a number of GiB to hold, and prints its figures one to a line. */
final class OverheadCase {
  private static final int CALLS = 500_000;

  private OverheadCase() {}

  public static void main(String[] args) {
    if (args[0].equals("start")) {
      Allocators.named(args[1]).directBuffer(300).writeByte(1).release();
      System.out.println(System.currentTimeMillis());
      return;
    }
    NativeHeap heap = NativeHeap.shared();
    Sizes sizes = new Sizes("proxy");
    for (long left = Long.parseLong(args[0]) << 30; left > 0; ) {
      left -= heap.raw().blockSize(heap.raw().allocate(sizes.next()));
    }
    nanosForStats(heap); // warms up
    System.out.println(Table.whole(nanosForStats(heap)));
  }

  private static double nanosForStats(NativeHeap heap) {
    long start = System.nanoTime();
    for (int i = 0; i < CALLS; i++) {
      if (heap.stats().liveBytes() == 0) {
        throw new IllegalStateException("The live blocks are gone");
      }
    }
    return (double) (System.nanoTime() - start) / CALLS;
  }
}
