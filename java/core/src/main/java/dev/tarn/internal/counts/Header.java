package dev.tarn.internal.counts;

import static dev.tarn.internal.ffi.Bytes.ALL;

import dev.tarn.internal.ffi.Bytes;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;

/**
 * The layout of a node's header, and access to it. The node's first slots follow in the same block.
 * Every field stays below 2^62, except for the tags of the first two.
 */
public final class Header {
  private static final VarHandle PLAIN = ValueLayout.JAVA_LONG_UNALIGNED.varHandle();
  private static final VarHandle LONG = ValueLayout.JAVA_LONG.varHandle();

  /** See {@link Word}. */
  public static final long WORD = 0;

  /** {@link #WEAK_TAG}, plus one for each weak handle and one while the node lives. */
  static final long WEAK = 8;

  /** Does for the weak count what {@link Word#OPEN} does for the count word. */
  static final long WEAK_TAG = 1L << 62;

  /** The payload's address, or 0. Once it is freed, the next node waiting to be disposed of. */
  public static final long PAYLOAD = 16;

  public static final long PAYLOAD_SIZE = 24;

  /** The first segment of further slots, or 0. */
  static final long SEGMENTS = 32;

  /** The number of slots in the low half, and of those in this block in the high half. */
  static final long SLOT_COUNTS = 40;

  /** The epoch in which the node last survived a collection, or 0. */
  public static final long STAMP = 48;

  /** From here to the slots, the header belongs to the collection that has claimed the node. */
  public static final long SCRATCH = 56;

  static final long SLOTS = 80;

  private Header() {}

  /** Changes no word's address, but lets the JIT drop the segment's range and alignment checks. */
  private static long at(long base, long offset) {
    return (Bytes.bounded(base) & -Long.BYTES) + offset;
  }

  public static long get(long base, long offset) {
    return (long) PLAIN.get(ALL, at(base, offset));
  }

  public static void set(long base, long offset, long value) {
    PLAIN.set(ALL, at(base, offset), value);
  }

  public static long getVolatile(long base, long offset) {
    return (long) LONG.getVolatile(ALL, at(base, offset));
  }

  public static void setRelease(long base, long offset, long value) {
    LONG.setRelease(ALL, at(base, offset), value);
  }

  public static boolean compareAndSet(long base, long offset, long expected, long value) {
    return LONG.compareAndSet(ALL, at(base, offset), expected, value);
  }

  static long getAndSet(long base, long offset, long value) {
    return (long) LONG.getAndSet(ALL, at(base, offset), value);
  }

  static long getAndAdd(long base, long offset, long amount) {
    return (long) LONG.getAndAdd(ALL, at(base, offset), amount);
  }

  public static long word(long node) {
    return getVolatile(node, WORD);
  }

  public static boolean replaceWord(long node, long expected, long word) {
    return compareAndSet(node, WORD, expected, word);
  }

  /** Atomically clears and sets flags of a node that the caller holds or has claimed. */
  public static void changeFlags(long node, long clear, long set) {
    long word;
    do {
      word = word(node);
    } while (!replaceWord(node, word, (word & ~clear) | set));
  }
}
