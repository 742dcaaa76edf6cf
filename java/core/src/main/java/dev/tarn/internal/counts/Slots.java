package dev.tarn.internal.counts;

/**
 * Where a node's slots are. They never move: growth appends a segment, so it loses no racing store
 * and disturbs no collection. The caller holds the node, has claimed it, or is disposing of it.
 */
public final class Slots {
  public static final int MAX = 1 << 28;

  // A segment: the address of the next one, its number of slots, and the slots.
  private static final long NEXT = 0;
  private static final long CAPACITY = 8;
  private static final long FIRST = 16;

  private Slots() {}

  public static int count(long node) {
    return (int) Header.getVolatile(node, Header.SLOT_COUNTS);
  }

  private static long inline(long node) {
    return Header.get(node, Header.SLOT_COUNTS) >>> 32;
  }

  /** {@code index} is below {@link #count}. Segments double, so the walk is logarithmic. */
  public static long address(long node, int index) {
    long rest = index - inline(node);
    if (rest < 0) {
      return node + Header.SLOTS + (long) index * Long.BYTES;
    }
    long segment = Header.getVolatile(node, Header.SEGMENTS);
    while (rest >= Header.get(segment, CAPACITY)) {
      rest -= Header.get(segment, CAPACITY);
      segment = Header.getVolatile(segment, NEXT);
    }
    return segment + FIRST + rest * Long.BYTES;
  }

  /** Makes the count at least {@code count}. Lock-free but for the allocation. */
  static void grow(long node, int count, Blocks segments) {
    long link = node + Header.SEGMENTS;
    for (long capacity = inline(node); capacity < count; ) {
      long segment = Header.getVolatile(link, 0);
      if (segment == 0) {
        append(link, Math.max(count - capacity, capacity), segments);
      } else {
        capacity += Header.get(segment, CAPACITY);
        link = segment + NEXT;
      }
    }
    if (count > 0 && !Word.has(Header.word(node), Word.HAS_SLOTS)) {
      Header.changeFlags(node, 0, Word.HAS_SLOTS);
    }
    long counts;
    do {
      counts = Header.getVolatile(node, Header.SLOT_COUNTS);
    } while ((int) counts < count
        && !Header.compareAndSet(node, Header.SLOT_COUNTS, counts, inline(node) << 32 | count));
  }

  private static void append(long link, long capacity, Blocks segments) {
    long segment = segments.allocate(FIRST + capacity * Long.BYTES);
    Header.set(segment, CAPACITY, capacity);
    if (!Header.compareAndSet(link, 0, 0, segment)) {
      segments.free(segment);
    }
  }

  static void freeSegments(long node, Blocks segments) {
    for (long segment = Header.get(node, Header.SEGMENTS); segment != 0; ) {
      long next = Header.get(segment, NEXT);
      segments.free(segment);
      segment = next;
    }
  }
}
