package dev.tarn;

import dev.tarn.internal.counts.Blocks;
import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Edges;
import dev.tarn.internal.counts.Slots;
import dev.tarn.internal.cycles.Collector;
import dev.tarn.internal.ffi.NativeHandles;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.ControlThread;
import java.time.Duration;
import java.util.concurrent.Future;

/**
 * What a heap needs for nodes, made with its first one. Payloads are ordinary blocks. Headers and
 * slots come from a private C heap under the same limit, whose ranges never hold users' bytes.
 */
final class NodeSpace {
  /** Well within the second that a deferred release may take. */
  private static final Duration POLL = Duration.ofMillis(200);

  final Counts counts;
  final Edges edges;
  final Collector collector;
  private final NativeHeap heap;
  private final long headerHeap;
  private final Future<?> polls;

  NodeSpace(NativeHeap heap, NativeHandles handles, RawAllocator headers) {
    this.heap = heap;
    headerHeap = handles.nodeHeap();
    counts = new Counts(new RawBlocks(heap.raw()), new RawBlocks(headers));
    edges = new Edges(counts);
    collector = new Collector(heap.name(), counts, () -> handles.total().liveBytes());
    polls = ControlThread.every(POLL, collector::poll);
  }

  static void checkSlotCount(int count) {
    if (count < 0 || count > Slots.MAX) {
      throw new IllegalArgumentException(
          "A node can have between 0 and " + Slots.MAX + " slots, not " + count);
    }
  }

  Node newNode(int slots, long payloadSize) {
    collector.pace(Counts.headerSize(slots) + Math.clamp(payloadSize, 0, Integer.MAX_VALUE));
    return new Node(this, counts.create(slots, payloadSize));
  }

  String heapName() {
    return heap.name();
  }

  long liveNodes(NativeStats headers) {
    return Math.max(0, headers.allocations() - headers.frees() - counts.otherBlocks());
  }

  /** For a closed heap: ends collection and closes the private heap, once no header is left. */
  void closeIfEmpty() {
    if (collector.stopIf(() -> NativeStats.readOrNone(headerHeap).liveBytes() == 0)) {
      polls.cancel(false);
      tarn_h.tarn_heap_close(headerHeap);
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
