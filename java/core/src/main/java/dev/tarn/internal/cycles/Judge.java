package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.Header;
import dev.tarn.internal.counts.Slots;
import dev.tarn.internal.counts.Verdicts;
import dev.tarn.internal.counts.Word;

/**
 * The second phase: decides which components are dead, sources first, and closes their members. A
 * component is named by its first member. Nothing here allocates or calls out.
 */
final class Judge {
  private final int lane;
  private final Verdicts verdicts;
  private long nextComponent;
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
    for (long component = components; component != 0; component = nextComponent) {
      if (looksDead(component)) {
        sentence(component, condemn(component) && verdicts.pronounceDead(lane));
      }
    }
  }

  /**
   * Compares each member's count with its own in-edges. In a sum over the component, a held member
   * would cancel an edge that was read and then removed.
   */
  boolean looksDead(long component) {
    boolean allExplained = true;
    long link = 0;
    for (long member = component; member != 0; member = Scratch.nextMember(link)) {
      link = Scratch.link(member);
      long counts = Header.get(member, Scratch.COUNTS);
      int surplus = (int) counts - Scratch.high(counts);
      allExplained &= surplus == 0;
      if (surplus < 0) {
        // That removed edge may be all that ties garbage to this component.
        Header.set(member, Scratch.LINK, link | Scratch.RETRY);
      }
    }
    nextComponent = Scratch.next(link);
    return allExplained;
  }

  /** Marks each member whose count is as captured and still watched. Returns whether all were. */
  boolean condemn(long component) {
    verdicts.open(lane);
    for (long member = component; member != 0; ) {
      long next = Scratch.nextMember(Scratch.link(member));
      int captured = (int) Header.get(member, Scratch.COUNTS);
      long word = Header.word(member);
      if (!Word.isOpen(word)
          || !Word.has(word, Word.WATCHED)
          || Word.count(word) != captured
          || !Header.replaceWord(member, word, Word.condemned(word))) {
        return false;
      }
      member = next;
    }
    return true;
  }

  void sentence(long component, boolean isDead) {
    if (isDead) {
      close(component);
      return;
    }
    spared++;
    long link;
    for (long member = component; member != 0; member = Scratch.nextMember(link)) {
      link = Scratch.link(member);
      Header.changeFlags(member, Word.CONDEMNED, 0);
      Header.set(member, Scratch.LINK, link | Scratch.RETRY);
    }
  }

  private void close(long component) {
    long link;
    long allFlags = 0;
    for (long member = component; member != 0; member = Scratch.nextMember(link)) {
      link = Scratch.link(member);
      allFlags |= link;
      // Only upgrades can still add to this word, and they have lost.
      Header.setRelease(member, Header.WORD, 0);
      Header.set(member, Scratch.LINK, link | Scratch.DEAD);
      dead++;
    }
    if (Scratch.has(allFlags, Scratch.LEAVES)) {
      for (long member = component; member != 0; member = Scratch.nextMember(link)) {
        link = Scratch.link(member);
        if (Scratch.has(link, Scratch.LEAVES)) {
          explainEdges(member);
        }
      }
    }
  }

  /**
   * Empties a dead node's slots that point at this collection's nodes. Those counts are noted, not
   * released, since a release would look like a mutator's. The other slots are left to the commit.
   */
  private void explainEdges(long node) {
    for (int index = Slots.count(node) - 1; index >= 0; index--) {
      long slot = Slots.address(node, index);
      long target = Header.get(slot, 0);
      long word = target == 0 ? 0 : Header.word(target);
      if (Word.isOpen(word)) {
        if (Word.lane(word) != lane) {
          continue;
        }
        Scratch.explainOne(target);
        Header.set(target, Scratch.SEARCH, Header.get(target, Scratch.SEARCH) + 1);
      }
      Header.set(slot, 0, 0);
    }
  }
}
