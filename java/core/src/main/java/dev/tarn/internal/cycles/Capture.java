package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.Budget;
import dev.tarn.internal.counts.Header;
import dev.tarn.internal.counts.Slots;
import dev.tarn.internal.counts.Word;
import java.util.function.LongConsumer;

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

  // What became of a guess. They are no enum, whose initializer an error could cut short.
  private static final int NEW = 0;
  private static final int OURS = 1;
  private static final int OFF_LIMITS = 2; // another's, stamped in this epoch, or too much
  private static final int GONE = 3;

  private final int lane;
  private final int pruneAt;
  private final LongConsumer postpone;
  private final Budget budget;

  // The node being scanned, and its notes; they go to its header only when the search leaves it.
  private long current;
  private long link;
  private int cursor;
  private int low;

  private long stack;
  private long components;
  private int captured;
  private boolean cut;

  Capture(int lane, int pruneAt, Budget budget, LongConsumer postpone) {
    this.budget = budget;
    this.lane = lane;
    this.pruneAt = pruneAt;
    this.postpone = postpone;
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
      int claim = claim(guess);
      if (claim == OURS || claim == OFF_LIMITS) {
        postpone.accept(guess);
      }
    }
  }

  boolean isSearching() {
    return current != 0;
  }

  /** Returns the guess in the current node's next slot, or finishes that node and returns 0. */
  long readSlot() {
    if (cursor == Slots.count(current)) {
      finish();
      return 0;
    }
    return Header.getVolatile(Slots.address(current, cursor++), 0);
  }

  void visit(long guess) {
    if (guess == 0) {
      return;
    }
    int claim = claim(guess);
    if (claim == OURS) {
      noteEdge(guess);
    } else if (claim != NEW) {
      link |= Scratch.LEAVES;
      cut |= claim == OFF_LIMITS;
    }
  }

  /**
   * One CAS pins the node, starts watching it, reads its count and takes its candidacy. Were the
   * candidacy taken later, a release in between would go unregistered.
   */
  private int claim(long guess) {
    while (true) {
      long word = Header.word(guess);
      if (!Word.isOpen(word)) {
        return GONE;
      }
      if (Word.lane(word) == lane) {
        return OURS;
      }
      if (Word.has(word, Word.LANE)
          || Header.get(guess, Header.STAMP) == pruneAt
          || captured == MAX_NODES
          || !budget.spend(Math.max(0, Slots.count(guess)))) {
        return OFF_LIMITS;
      }
      long claimed = Word.withLane((word | Word.WATCHED) & ~Word.CANDIDATE, lane);
      if (Header.replaceWord(guess, word, claimed)) {
        enter(guess, word);
        return NEW;
      }
    }
  }

  private void enter(long node, long word) {
    if (current != 0) {
      save();
    }
    Header.set(node, Scratch.COUNTS, Word.count(word));
    link = current | (Word.has(word, Word.CANDIDATE) ? Scratch.WAS_CANDIDATE : 0);
    current = node;
    cursor = 0;
    low = ++captured;
  }

  private void save() {
    Header.set(current, Scratch.LINK, link);
    Header.set(current, Scratch.SEARCH, (long) low << 32 | cursor);
  }

  private void returnTo(long node) {
    current = node;
    if (node != 0) {
      link = Scratch.link(node);
      long search = Header.get(node, Scratch.SEARCH);
      cursor = (int) search;
      low = Scratch.high(search);
    }
  }

  private void noteEdge(long target) {
    if (target == current) {
      noteInnerEdge(target, low);
    } else if (Scratch.has(Scratch.link(target), Scratch.PLACED)) {
      link |= Scratch.LEAVES;
    } else {
      noteInnerEdge(target, lowOf(target));
    }
  }

  /** A target that is not placed yet shares the current node's component. */
  private void noteInnerEdge(long target, int targetLow) {
    Scratch.explainOne(target);
    if (targetLow < low) {
      low = targetLow;
      link |= Scratch.INNER;
    }
  }

  private static int lowOf(long node) {
    return Scratch.high(Header.get(node, Scratch.SEARCH));
  }

  private void finish() {
    long node = current;
    long parent = Scratch.next(link);
    int reached = low;
    if (Scratch.has(link, Scratch.INNER)) {
      link = (link ^ parent) | stack;
      save();
      stack = node;
      returnTo(parent);
      noteInnerEdge(node, reached);
    } else {
      place(node, link | Scratch.LAST);
      placeStackDownTo(reached);
      returnTo(parent);
      link |= Scratch.LEAVES;
    }
  }

  private void placeStackDownTo(int least) {
    while (stack != 0 && lowOf(stack) >= least) {
      long member = stack;
      long flags = Scratch.link(member);
      stack = Scratch.next(flags);
      place(member, flags);
    }
  }

  private void place(long node, long flags) {
    Scratch.setLink(node, flags | Scratch.PLACED, components);
    Header.set(node, Scratch.SEARCH, 0);
    components = node;
  }
}
