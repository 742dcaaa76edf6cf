package dev.tarn.bench.overload;

import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import java.io.IOException;
import java.util.Arrays;

/**
 * Tarn's figures from inside a server's process.
 *
 * @param peakCommitted the highest of a reading every millisecond, as is {@code peakLive}
 * @param liveBlocks after the clients have gone, with the server still running
 */
public record Gauge(
    long peakCommitted, long peakLive, long liveBlocks, long pauses, long closings, long refusals) {

  /** Prints the port, watches the heap until a byte comes on standard input, and prints a gauge. */
  static void report(int port) throws IOException, InterruptedException {
    System.out.println(port);
    if (!NativeHeap.isAvailable()) {
      System.in.read(); // ends with the driver
      Runtime.getRuntime().halt(0);
    }
    NativeHeap heap = NativeHeap.shared();
    long committed = 0;
    long live = 0;
    ProcessHandle driver = ProcessHandle.current().parent().orElseThrow();
    while (System.in.available() == 0 && driver.isAlive()) {
      HeapStats stats = heap.stats();
      committed = Math.max(committed, stats.committedBytes());
      live = Math.max(live, stats.liveBytes() + stats.metadataBytes());
      Thread.sleep(1);
    }
    for (int i = 0; i < 500 && heap.stats().liveBlocks() > 0; i++) {
      Thread.sleep(10);
    }
    HeapStats end = heap.stats();
    if (end.liveBlocks() > 0) {
      System.err.println(heap.describeLiveBlocks());
    }
    System.out.printf(
        "%s %s %s %s %s %s%n",
        committed, live, end.liveBlocks(), end.pauses(), end.closings(), end.failures());
    System.out.flush();
    Runtime.getRuntime().halt(0);
  }

  static Gauge parse(String line) {
    long[] all = Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
    return new Gauge(all[0], all[1], all[2], all[3], all[4], all[5]);
  }
}
