package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.Header;

/**
 * A collection's notes on a node that it has claimed. They live in the node's header, so a
 * collection needs no memory of its own and can run at the heap's limit. They are packed into three
 * words because the number of accesses decides the collector's speed.
 */
final class Scratch {
  /**
   * Flags above bit 48, and below it an address: the node before this one on the search path, then
   * the next on the Tarjan stack, and last the next in the list of components.
   */
  static final long LINK = Header.SCRATCH;

  /**
   * While searching, the next slot to scan in the low half, and in the high half the lowest visit
   * number that the node is known to reach. Once placed, the counts that dead nodes have on it.
   */
  static final long SEARCH = Header.SCRATCH + 8;

  /**
   * The strong count at the capture in the low half, and in the high half the number of edges to
   * the node from its own component and from dead ones.
   */
  static final long COUNTS = Header.SCRATCH + 16;

  static final long WAS_CANDIDATE = 1L << 48;

  /** It reaches an earlier node, so it is not its component's root. */
  static final long INNER = 1L << 49;

  /** It has an edge out of its component. */
  static final long LEAVES = 1L << 50;

  /** Its component is complete. */
  static final long PLACED = 1L << 51;

  /** The last of its component in the list. */
  static final long LAST = 1L << 52;

  static final long DEAD = 1L << 53;

  /** It survives, but a later collection must look again. */
  static final long RETRY = 1L << 54;

  private static final long ADDRESS = (1L << 48) - 1;

  private Scratch() {}

  static long link(long node) {
    return Header.get(node, LINK);
  }

  static void setLink(long node, long flags, long address) {
    Header.set(node, LINK, (flags & ~ADDRESS) | address);
  }

  static boolean has(long link, long flag) {
    return (link & flag) != 0;
  }

  static long next(long link) {
    return link & ADDRESS;
  }

  /** The next member of the same component, or 0. */
  static long nextMember(long link) {
    return has(link, LAST) ? 0 : next(link);
  }

  static void explainOne(long node) {
    Header.set(node, COUNTS, Header.get(node, COUNTS) + (1L << 32));
  }

  static int high(long word) {
    return (int) (word >>> 32);
  }
}
