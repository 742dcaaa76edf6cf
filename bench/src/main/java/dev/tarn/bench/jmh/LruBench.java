package dev.tarn.bench.jmh;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.bench.harness.RandomSlots;
import dev.tarn.examples.LruCache;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * The manual's LRU cache, against a synchronized {@link LinkedHashMap} whose values come from
 * {@code Arena.ofAuto()}. One operation reads a key, and puts it if it was missing.
 */
@State(Scope.Thread)
public class LruBench {
  private static final int CAPACITY = 10_000;
  private static final byte[] VALUE = new byte[256];

  @Param("tarn")
  public String contender;

  private final RandomSlots keys = new RandomSlots(2 * CAPACITY);
  private final LruCache cache = new LruCache(NativeHeap.shared(), CAPACITY);
  private final Map<Long, MemorySegment> map = Collections.synchronizedMap(new Evicting());
  private boolean tarn;

  @SuppressWarnings("serial")
  private static final class Evicting extends LinkedHashMap<Long, MemorySegment> {
    Evicting() {
      super(CAPACITY, 0.75f, true);
    }

    @Override
    protected boolean removeEldestEntry(Map.Entry<Long, MemorySegment> eldest) {
      return size() > CAPACITY;
    }
  }

  @Setup
  public void setUp() {
    tarn = contender.equals("tarn");
  }

  @Benchmark
  public long getOrPut() {
    long key = keys.next();
    return tarn ? withNodes(key) : withObjects(key);
  }

  private long withNodes(long key) {
    try (Node entry = cache.get(key)) {
      if (entry != null) {
        return entry.getLong(LruCache.VALUE);
      }
    }
    cache.put(key, VALUE);
    return 0;
  }

  private long withObjects(long key) {
    MemorySegment value = map.get(key);
    if (value != null) {
      return value.get(JAVA_LONG, 0);
    }
    map.put(key, Arena.ofAuto().allocate(VALUE.length, 8).copyFrom(MemorySegment.ofArray(VALUE)));
    return 0;
  }
}
