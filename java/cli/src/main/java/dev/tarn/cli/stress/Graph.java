package dev.tarn.cli.stress;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.WeakNode;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Nodes that all threads edit at once, reached from one root and from a table of weak handles. */
final class Graph implements AutoCloseable {
  private static final int ROOT_SLOTS = 64;

  private final NativeHeap heap;
  private final Node root;
  private final AtomicReferenceArray<@Nullable WeakNode> weaks = new AtomicReferenceArray<>(256);

  Graph(NativeHeap heap) {
    this.heap = heap;
    root = newNode(ROOT_SLOTS, 1);
  }

  private Node newNode(int slots, long key) {
    Node node = heap.newNode(slots, 16 + (key & 48));
    node.setLong(0, key);
    node.setLong(node.size() - Long.BYTES, ~key);
    return node;
  }

  @Override
  public void close() {
    for (int i = 0; i < weaks.length(); i++) {
      try (WeakNode _ = weaks.getAndSet(i, null)) {}
    }
    root.close();
  }

  /** One thread's handles. A node that was freed while held would lose the key remembered here. */
  final class Walker implements AutoCloseable {
    private final Node[] held = {root.share(), root.share(), root.share()};
    private final long[] keys = {1, 1, 1};

    void step(RandomGenerator random) {
      Node from = random.nextInt(8) == 0 ? root : held[random.nextInt(held.length)];
      Node other = held[random.nextInt(held.length)];
      int index = random.nextInt(from.slotCount());
      switch (random.nextInt(9)) {
        case 0 -> hold(newNode(1 + random.nextInt(2), random.nextLong()), random);
        case 1, 2 -> hold(from.load(index), random);
        case 3 -> from.store(index, null);
        case 4 -> from.compareAndStore(index, held[0], other);
        case 5 -> from.growSlots(random.nextInt(5));
        case 6 -> {
          try (WeakNode taken = weaks.getAndSet(random.nextInt(weaks.length()), other.weak())) {
            hold(taken != null ? taken.upgrade() : null, random);
          }
        }
        default -> from.store(index, other);
      }
    }

    private void hold(@Nullable Node node, RandomGenerator random) {
      if (node != null) {
        int place = random.nextInt(held.length);
        verifyAndClose(place);
        held[place] = node;
        keys[place] = node.getLong(0);
      }
    }

    private void verifyAndClose(int place) {
      try (Node node = held[place]) {
        if (node.getLong(0) != keys[place]
            || node.getLong(node.size() - Long.BYTES) != ~keys[place]) {
          throw new AssertionError("The payload of a held node changed");
        }
      }
    }

    @Override
    public void close() {
      for (int place = 0; place < held.length; place++) {
        verifyAndClose(place);
      }
    }
  }
}
