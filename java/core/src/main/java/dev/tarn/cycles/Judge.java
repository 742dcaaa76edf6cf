package dev.tarn.cycles;

import dev.tarn.counts.Header;
import dev.tarn.counts.Slots;
import dev.tarn.counts.Verdicts;
import dev.tarn.counts.Word;

/**
 * The second phase: decides which components are dead, sources first, and closes their members. A
 * component is named by its first member. Nothing here allocates or calls out.
 */
final class Judge {
  private final int lane;
  private final Verdicts verdicts;
  private long dead;
  private long spared;

  Judge(int lane, Verdicts verdicts) {
    this.lane = lane;
    this.verdicts = verdicts;
  }

  long deadNodes() {
    return dead;
  }

  /** Components that looked dead, but that a mutator touched before the verdict. */
  long sparedComponents() {
    return spared;
  }

  void judgeAll(long components) {
    for (long component = components; component != 0; component = after(component)) {
      if (looksDead(component)) {
        sentence(component, condemn(component) && verdicts.pronounceDead(lane));
      }
    }
  }

  private static long after(long component) {
    long last = component;
    while (!Scratch.is(last, Scratch.LAST)) {
      last = Scratch.next(last);
    }
    return Scratch.next(last);
  }

  /**
   * Compares each member's count with its own in-edges. In a sum over the component, a held member
   * would cancel an edge that was read and then removed.
   */
  static boolean looksDead(long component) {
    boolean allExplained = true;
    for (long member = component; member != 0; member = Scratch.nextMember(member)) {
      int surplus =
          Header.getInt(member + Scratch.CAPTURED) - Header.getInt(member + Scratch.EXPLAINED);
      allExplained &= surplus == 0;
      if (surplus < 0) {
        // That removed edge may be all that ties garbage to this component.
        Scratch.mark(member, Scratch.RETRY);
      }
    }
    return allExplained;
  }

  /** Marks each member whose count is as captured and still watched. Returns whether all were. */
  boolean condemn(long component) {
    verdicts.open(lane);
    for (long member = component; member != 0; member = Scratch.nextMember(member)) {
      long word = Header.word(member);
      if (!Word.isOpen(word)
          || !Word.has(word, Word.WATCHED)
          || Word.count(word) != Header.getInt(member + Scratch.CAPTURED)
          || !Header.replaceWord(member, word, word | Word.CONDEMNED)) {
        return false;
      }
    }
    return true;
  }

  void sentence(long component, boolean isDead) {
    if (!isDead) {
      spared++;
      for (long member = component; member != 0; member = Scratch.nextMember(member)) {
        Header.changeFlags(member, Word.CONDEMNED, 0);
        Scratch.mark(member, Scratch.RETRY);
      }
      return;
    }
    for (long member = component; member != 0; member = Scratch.nextMember(member)) {
      // Only upgrades can still add to this word, and they have lost.
      Header.setRelease(member + Header.WORD, 0);
      Scratch.mark(member, Scratch.DEAD);
      dead++;
    }
    for (long member = component; member != 0; member = Scratch.nextMember(member)) {
      explainEdges(member);
    }
  }

  /**
   * Empties a dead node's slots that point at this collection's nodes. Those counts are noted, not
   * released, since a release would look like a mutator's. The other slots are left to the commit.
   */
  private void explainEdges(long node) {
    for (int index = Slots.count(node) - 1; index >= 0; index--) {
      long slot = Slots.address(node, index);
      long target = Header.get(slot);
      long word = target == 0 ? 0 : Header.word(target);
      if (Word.isOpen(word)) {
        if (Word.lane(word) != lane) {
          continue;
        }
        Scratch.increment(target + Scratch.EXPLAINED);
        Scratch.increment(target + Scratch.FROM_DEAD);
      }
      Header.set(slot, 0);
    }
  }
}
