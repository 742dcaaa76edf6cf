package dev.tarn;

import dev.tarn.internal.counts.Blocks;
import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Edges;
import dev.tarn.internal.counts.Slots;
import dev.tarn.internal.cycles.Collector;
import dev.tarn.internal.ffi.CHeap;
import dev.tarn.internal.ffi.ExtentInfo;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_stats;
import dev.tarn.internal.policy.Chore;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.Schedule;
import dev.tarn.internal.sampling.Sampler;
import dev.tarn.spi.LeakWatch;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What a heap needs for nodes, made with its first one. Payloads are ordinary blocks. Headers and
 * slots come from the heap's private zone, whose ranges never hold users' bytes.
 */
final class NodeSpace implements Chore.Work, Collector.Heap {
  /** Well within the second that a deferred release may take. */
  private static final long POLL_MILLIS = 200;

  final String heapName;
  final Counts counts;
  final Edges edges;
  final Collector collector;
  private final CHeap heap;
  private final Chore polls;
  private final Refusals refusals;
  private final @Nullable Sampler sampler;

  /**
   * Set before the native heap is closed, which runs a barrier on every thread. So a new node is
   * either counted by then, or its thread sees this.
   */
  volatile boolean closing;

  NodeSpace(String heapName, CHeap heap, RawAllocator payloads, RawAllocator headers, Clock clock) {
    sampler = payloads.sampler;
    refusals = payloads.refusals;
    Schedule background = clock.newSchedule("tarn-collector");
    this.heapName = heapName;
    this.heap = heap;
    polls = new Chore(background, Duration.ofMillis(POLL_MILLIS), this);
    counts = new Counts(new RawBlocks(payloads), new RawBlocks(headers), polls::wake);
    edges = new Edges(counts);
    collector = new Collector(heapName, counts, this, clock, background, polls::wake);
  }

  static void checkSlotCount(int count) {
    if (count < 0 || count > Slots.MAX) {
      throw new IllegalArgumentException(
          "A node can have between 0 and " + Slots.MAX + " slots, not " + count);
    }
  }

  Node newNode(int slots, long payloadSize) {
    collector.pace(Counts.headerSize(slots) + Math.clamp(payloadSize, 0, Integer.MAX_VALUE));
    long node = counts.create(slots, payloadSize);
    if (closing) { // the close may have found no node, and stopped the collector
      counts.release(node);
      throw refusals.closed();
    }
    return handleOn(node);
  }

  /** Takes over a count on a node, and gives it up if the JVM has no room for the handle. */
  Node handleOn(long node) {
    try {
      return new Node(this, node);
    } catch (VirtualMachineError e) {
      counts.release(node);
      throw e;
    }
  }

  /** Offers a new handle to the profile, as the holder of so many bytes. */
  @Nullable LeakWatch watch(String kind, long bytes) {
    double weight = sampler != null ? sampler.offer(bytes, false) : 0;
    return sampler != null && weight > 0 ? new Watch(sampler, kind, bytes, weight, true) : null;
  }

  long liveNodes(NativeStats stats) {
    return Math.max(0, tarn_stats.private_blocks(stats.fields()) - counts.otherBlocks());
  }

  @Override
  public boolean run() {
    return collector.poll();
  }

  @Override
  public long liveBytes() {
    return heap.stats().liveBytes();
  }

  @Override
  public void forEachHeader(LongConsumer action) {
    for (ExtentInfo chunk : heap.extents(true)) {
      for (int block = 0; block < chunk.blocks(); block++) {
        action.accept(chunk.address() + block * chunk.blockSize());
      }
    }
  }

  /** For a closed heap: ends collection and closes the private zone, once no header is left. */
  void closeIfEmpty() {
    if (collector.stopIf(() -> tarn_stats.private_blocks(heap.stats().fields()) == 0)) {
      polls.cancel();
      heap.closePrivateZone();
    }
  }

  private record RawBlocks(RawAllocator raw) implements Blocks {
    @Override
    public long allocate(long size) {
      return raw.allocateZeroed(size, 1);
    }

    @Override
    public void free(long address) {
      raw.free(address);
    }
  }
}
