package dev.tarn.micrometer;

import dev.tarn.NativeHeap;
import io.micrometer.core.instrument.MeterRegistry;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.WeakHashMap;

/**
 * Gives each heap in a registry a {@code heap} tag of its own. A registry answers a second meter of
 * the same name and tags with the first, which would show one heap's figures as another's.
 */
final class Labels {
  /** A label outlives its heap until it is released, as the meters do. */
  private static final Map<MeterRegistry, Map<String, WeakReference<NativeHeap>>> OWNERS =
      new WeakHashMap<>();

  private Labels() {}

  static synchronized String claim(MeterRegistry registry, NativeHeap heap) {
    var owners = OWNERS.computeIfAbsent(registry, _ -> new HashMap<>());
    for (var owner : owners.entrySet()) {
      if (owner.getValue().refersTo(heap)) {
        return owner.getKey();
      }
    }
    String label = heap.name();
    for (int number = 2; owners.containsKey(label); number++) {
      label = heap.name() + "#" + number;
    }
    owners.put(label, new WeakReference<>(heap));
    return label;
  }

  static synchronized void release(MeterRegistry registry, String label) {
    var owners = OWNERS.get(registry);
    if (owners != null) {
      owners.remove(label);
    }
  }
}
