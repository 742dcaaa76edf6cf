package dev.tarn.cycles;

import dev.tarn.counts.AddressQueue;
import dev.tarn.counts.Header;
import dev.tarn.counts.Slots;
import dev.tarn.counts.Word;

/**
 * The first phase: claims what the candidates reach and sorts it into strongly connected
 * components, while mutators go on changing it. This is Tarjan's algorithm in Pearce's form, with
 * the recursion unrolled into the headers.
 */
final class Capture {
  /** Matches no node's stamp. */
  static final int NO_PRUNING = -1;

  /** Keeps visit numbers within what a header may hold. */
  private static final int MAX_NODES = (1 << 30) - 1;

  private enum Claim {
    NEW,
    OURS,
    /** Another collection's, or stamped in this epoch. */
    OFF_LIMITS,
    GONE
  }

  private final int lane;
  private final int pruneAt;
  private final AddressQueue parked;

  private long current;
  private long stack;
  private long components;
  private int captured;
  private boolean cut;

  Capture(int lane, int pruneAt, AddressQueue parked) {
    this.lane = lane;
    this.pruneAt = pruneAt;
    this.parked = parked;
  }

  /** Every captured node, component by component. No edge leads to an earlier component. */
  long components() {
    return components;
  }

  int captured() {
    return captured;
  }

  /** Whether an edge was not followed, so that a survivor may be garbage after all. */
  boolean wasCut() {
    return cut;
  }

  void from(long candidate) {
    begin(candidate);
    while (isSearching()) {
      visit(readSlot());
    }
  }

  void begin(long guess) {
    long word = Header.word(guess);
    if (Word.isOpen(word) && Word.has(word, Word.CANDIDATE)) {
      Claim claim = claim(guess);
      if (claim == Claim.OURS || claim == Claim.OFF_LIMITS) {
        parked.add(guess);
      }
    }
  }

  boolean isSearching() {
    return current != 0;
  }

  /** Returns the guess in the current node's next slot, or finishes that node and returns 0. */
  long readSlot() {
    int cursor = Header.getInt(current + Scratch.CURSOR);
    if (cursor == Slots.count(current)) {
      finish();
      return 0;
    }
    Header.setInt(current + Scratch.CURSOR, cursor + 1);
    return Header.getVolatile(Slots.address(current, cursor));
  }

  void visit(long guess) {
    if (guess != 0) {
      Claim claim = claim(guess);
      if (claim == Claim.OURS) {
        noteEdge(current, guess);
      }
      cut |= claim == Claim.OFF_LIMITS;
    }
  }

  /**
   * One CAS pins the node, starts watching it, reads its count and takes its candidacy. Were the
   * candidacy taken later, a release in between would go unregistered.
   */
  private Claim claim(long guess) {
    while (true) {
      long word = Header.word(guess);
      if (!Word.isOpen(word)) {
        return Claim.GONE;
      }
      if (Word.lane(word) == lane) {
        return Claim.OURS;
      }
      if (Word.has(word, Word.LANE)
          || Header.getInt(guess + Header.STAMP) == pruneAt
          || captured == MAX_NODES) {
        return Claim.OFF_LIMITS;
      }
      long claimed = Word.withLane((word | Word.WATCHED) & ~Word.CANDIDATE, lane);
      if (Header.replaceWord(guess, word, claimed)) {
        enter(guess, word);
        return Claim.NEW;
      }
    }
  }

  private void enter(long node, long word) {
    Header.setInt(node + Scratch.FLAGS, Word.has(word, Word.CANDIDATE) ? Scratch.WAS_CANDIDATE : 0);
    Header.set(node + Scratch.PARENT, current);
    Header.setInt(node + Scratch.CURSOR, 0);
    Header.setInt(node + Scratch.LOW, ++captured);
    Header.setInt(node + Scratch.CAPTURED, Word.count(word));
    Header.setInt(node + Scratch.EXPLAINED, 0);
    current = node;
  }

  // A target that is not placed yet shares its component with the source.
  private static void noteEdge(long source, long target) {
    if (Scratch.is(target, Scratch.PLACED)) {
      return;
    }
    Scratch.increment(target + Scratch.EXPLAINED);
    int low = Header.getInt(target + Scratch.LOW);
    if (low < Header.getInt(source + Scratch.LOW)) {
      Header.setInt(source + Scratch.LOW, low);
      Scratch.mark(source, Scratch.INNER);
    }
  }

  private void finish() {
    long node = current;
    current = Header.get(node + Scratch.PARENT);
    if (Scratch.is(node, Scratch.INNER)) {
      stack = Scratch.prepend(node, stack);
      noteEdge(current, node);
      return;
    }
    place(node, Scratch.LAST);
    int low = Header.getInt(node + Scratch.LOW);
    while (stack != 0 && Header.getInt(stack + Scratch.LOW) >= low) {
      placeTopOfStack();
    }
  }

  private void placeTopOfStack() {
    long member = stack;
    stack = Scratch.next(member);
    place(member, 0);
  }

  private void place(long node, int flags) {
    Scratch.mark(node, Scratch.PLACED | flags);
    Header.setInt(node + Scratch.FROM_DEAD, 0);
    components = Scratch.prepend(node, components);
  }

  /** Moves the nodes of an unfinished search to the list, so that the commit unpins them. */
  void abandon() {
    for (; current != 0; current = Header.get(current + Scratch.PARENT)) {
      place(current, 0);
    }
    while (stack != 0) {
      placeTopOfStack();
    }
    cut = true;
  }
}
