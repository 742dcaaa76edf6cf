package dev.tarn.examples;

import static java.util.Objects.requireNonNull;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.WeakNode;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A concurrent cache of byte strings, whose entries and LRU list are off the Java heap. */
public final class LruCache implements AutoCloseable {
  public static final int VALUE = Long.BYTES; // a payload is the key, and then the value
  private static final int OLDER = 0;
  private static final int NEWER = 1;

  private final NativeHeap heap;
  private final int capacity;
  private final Map<Long, WeakNode> index = new ConcurrentHashMap<>();
  private final Node ends; // a ring: OLDER leads from here to the newest, NEWER to the oldest

  public LruCache(NativeHeap heap, int capacity) {
    this.heap = heap;
    this.capacity = capacity;
    ends = heap.newNode(2, 0);
    link(ends, ends);
  }

  /** Returns the entry or null. It stays readable until the caller closes it, even if evicted. */
  public @Nullable Node get(long key) {
    var found = new AtomicReference<@Nullable Node>();
    // Inside the map's lock, so that no eviction closes the weak handle meanwhile.
    index.computeIfPresent(
        key,
        (_, weak) -> {
          found.setPlain(weak.upgrade());
          return weak;
        });
    Node entry = found.getPlain();
    if (entry != null) {
      touch(entry);
    }
    return entry;
  }

  public void put(long key, byte[] value) {
    try (Node entry = heap.newNode(2, (long) VALUE + value.length)) {
      entry.setLong(0, key);
      entry.setBytes(VALUE, value);
      synchronized (this) {
        evict(key);
        if (index.size() == capacity) {
          try (Node oldest = requireNonNull(ends.load(NEWER))) {
            evict(oldest.getLong(0));
          }
        }
        addNewest(entry);
        index.put(key, entry.weak());
      }
    }
  }

  private synchronized void touch(Node entry) {
    if (unlink(entry)) {
      addNewest(entry);
    }
  }

  private void evict(long key) {
    try (WeakNode weak = index.remove(key);
        Node entry = weak == null ? null : weak.upgrade()) {
      if (entry != null) {
        unlink(entry);
      }
    }
  }

  private void addNewest(Node entry) {
    try (Node newest = requireNonNull(ends.load(OLDER))) {
      link(newest, entry);
      link(entry, ends);
    }
  }

  /** Returns false if the entry was evicted already. */
  private static boolean unlink(Node entry) {
    try (Node older = entry.load(OLDER);
        Node newer = entry.load(NEWER)) {
      if (older != null) {
        link(older, requireNonNull(newer));
        entry.store(OLDER, null);
        entry.store(NEWER, null);
      }
      return older != null;
    }
  }

  private static void link(Node older, Node newer) {
    older.store(NEWER, newer);
    newer.store(OLDER, older);
  }

  /** The list is one big cycle now, which the collector frees. */
  @Override
  public void close() {
    index.values().forEach(WeakNode::close);
    ends.close();
  }
}
