package dev.tarn;

import dev.tarn.internal.policy.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

/** Makes an open heap known to tools, without keeping it alive. */
final class Exposure {
  private static final Set<NativeHeap> OPEN = Collections.newSetFromMap(new WeakHashMap<>());

  private final NativeHeap heap;

  private Exposure(NativeHeap heap) {
    this.heap = heap;
  }

  static Exposure open(NativeHeap heap, Clock clock) {
    synchronized (OPEN) {
      OPEN.add(heap);
    }
    return new Exposure(heap);
  }

  static List<NativeHeap> all() {
    synchronized (OPEN) {
      return List.copyOf(OPEN);
    }
  }

  void close() {
    synchronized (OPEN) {
      OPEN.remove(heap);
    }
  }
}
