package dev.tarn.bench.jmh;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.NodeCursor;
import dev.tarn.WeakNode;
import dev.tarn.bench.harness.RandomSlots;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Nodes with 64-byte payloads, against Java objects whose payloads come from {@code
 * Arena.ofAuto()}. Times are per node. Garbage is reclaimed as the run goes, by each side's own
 * means.
 */
@State(Scope.Benchmark)
public class NodeBench {
  static final int RING = 8;
  private static final int TREE_DEPTH = 6;
  private static final int PAYLOAD = 64;
  private static final NativeHeap HEAP = NativeHeap.shared();

  @Param("tarn")
  public String contender;

  /** The size of the live graph: a chain, which each new ring points into at a random place. */
  @Param("1")
  public int live;

  /** How many of its nodes, evenly spread, the rings choose among. */
  @Param("1")
  public int entries;

  private boolean tarn;
  private int stride;
  private Node[] nodes;
  private Plain[] plains;
  private WeakNode weakNode;
  private WeakReference<Plain> weakPlain;
  private RandomSlots places;

  /** The peer's node. */
  static final class Plain {
    final MemorySegment payload = Arena.ofAuto().allocate(PAYLOAD, 8);
    @Nullable Plain first;
    @Nullable Plain second;

    Plain() {
      payload.set(ValueLayout.JAVA_LONG, 0, 1);
    }
  }

  private static Node newNode(int slots) {
    Node node = HEAP.newNode(slots, PAYLOAD);
    node.setLong(0, 1);
    return node;
  }

  @Setup
  public void buildLiveGraph() {
    tarn = contender.equals("tarn");
    places = new RandomSlots(entries);
    stride = live / entries;
    nodes = new Node[tarn ? live : 1];
    plains = new Plain[tarn ? 1 : live];
    for (int i = nodes.length - 1; i >= 0; i--) {
      nodes[i] = newNode(1);
      nodes[i].store(0, i + 1 < nodes.length ? nodes[i + 1] : null);
    }
    for (int i = plains.length - 1; i >= 0; i--) {
      plains[i] = new Plain();
      plains[i].first = i + 1 < plains.length ? plains[i + 1] : null;
    }
    weakNode = nodes[0].weak();
    weakPlain = new WeakReference<>(plains[0]);
  }

  @Benchmark
  @OperationsPerInvocation(RING)
  public Object rings() {
    int place = places.next() * stride;
    if (tarn) {
      return ringInto(nodes[place]);
    }
    Plain head = new Plain();
    head.second = plains[place];
    Plain last = head;
    for (int i = 1; i < RING; i++) {
      last.first = new Plain();
      last = last.first;
    }
    last.first = head;
    return head;
  }

  static Node ringInto(Node target) {
    try (Node head = newNode(2)) {
      head.store(1, target);
      Node last = newNode(1);
      head.store(0, last);
      for (int i = 2; i < RING; i++) {
        Node next = newNode(1);
        last.store(0, next);
        last.close();
        last = next;
      }
      last.store(0, head);
      last.close();
      return head;
    }
  }

  @Benchmark
  @OperationsPerInvocation((1 << TREE_DEPTH) - 1)
  public Object trees() {
    if (!tarn) {
      return plainTree(TREE_DEPTH);
    }
    try (Node root = tree(TREE_DEPTH)) {
      return root;
    }
  }

  private static Node tree(int depth) {
    Node node = newNode(2);
    for (int side = 0; depth > 1 && side < 2; side++) {
      try (Node child = tree(depth - 1)) {
        node.store(side, child);
      }
    }
    return node;
  }

  private static Plain plainTree(int depth) {
    Plain node = new Plain();
    if (depth > 1) {
      node.first = plainTree(depth - 1);
      node.second = plainTree(depth - 1);
    }
    return node;
  }

  @Benchmark
  @OperationsPerInvocation(1000)
  public long traversal() {
    long sum = 0;
    if (tarn) {
      try (NodeCursor cursor = nodes[0].cursor()) {
        do {
          sum += cursor.getLong(0);
        } while (cursor.advance(0));
      }
    } else {
      for (Plain node = plains[0]; node != null; node = node.first) {
        sum += node.payload.get(ValueLayout.JAVA_LONG, 0);
      }
    }
    return sum;
  }

  @Benchmark
  public long shareAndUpgrade() {
    if (!tarn) {
      return Objects.requireNonNull(weakPlain.get()).payload.get(ValueLayout.JAVA_LONG, 0);
    }
    try (Node upgraded = Objects.requireNonNull(weakNode.upgrade());
        Node shared = upgraded.share()) {
      return shared.getLong(0);
    }
  }
}
