package dev.tarn.cycles;

import dev.tarn.counts.Header;

/**
 * A collection's notes on a node that it has claimed. They live in the node's header, so a
 * collection needs no memory of its own and can run at the heap's limit.
 */
final class Scratch {
  /** An int of the flags below. */
  static final long FLAGS = Header.SCRATCH;

  /** The next node on the Tarjan stack, and later in the list of components. */
  static final long NEXT = Header.SCRATCH + 4;

  /** The node before this one on the search path. */
  static final long PARENT = Header.SCRATCH + 12;

  /** An int: the next slot to scan. */
  static final long CURSOR = Header.SCRATCH + 20;

  /** An int, once scanning is over: the counts that dead nodes of this collection have on it. */
  static final long FROM_DEAD = CURSOR;

  /** An int: the lowest visit number that the node is known to reach. */
  static final long LOW = Header.SCRATCH + 24;

  /** An int: the strong count at the capture. */
  static final long CAPTURED = Header.SCRATCH + 28;

  /** An int: edges to it from its own component and from dead ones. */
  static final long EXPLAINED = Header.SCRATCH + 32;

  static final int WAS_CANDIDATE = 1;

  /** It reaches an earlier node, so it is not its component's root. */
  static final int INNER = 1 << 1;

  /** Its component is complete. */
  static final int PLACED = 1 << 2;

  /** The last of its component in the list. */
  static final int LAST = 1 << 3;

  static final int DEAD = 1 << 4;

  /** It survives, but a later collection must look again. */
  static final int RETRY = 1 << 5;

  private Scratch() {}

  static boolean is(long node, int flag) {
    return (Header.getInt(node + FLAGS) & flag) != 0;
  }

  static void mark(long node, int flags) {
    Header.setInt(node + FLAGS, Header.getInt(node + FLAGS) | flags);
  }

  static void increment(long field) {
    Header.setInt(field, Header.getInt(field) + 1);
  }

  static long next(long node) {
    return Header.get(node + NEXT);
  }

  /** The next member of the same component, or 0. */
  static long nextMember(long node) {
    return is(node, LAST) ? 0 : next(node);
  }

  /** Puts {@code node} in front of {@code list}, and returns the new list. */
  static long prepend(long node, long list) {
    Header.set(node + NEXT, list);
    return node;
  }
}
