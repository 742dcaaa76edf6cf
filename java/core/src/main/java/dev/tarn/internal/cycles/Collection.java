package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.AddressQueue;
import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Header;
import dev.tarn.internal.counts.Word;

/** One collection, on one thread. Others run beside it, each on the nodes that its lane claims. */
final class Collection {
  final Capture capture;
  final Judge judge;
  private final Counts counts;
  private final AddressQueue postponed;
  private final int epoch;

  /** A full collection ignores stamps. */
  Collection(Counts counts, AddressQueue postponed, int lane, int epoch, boolean full) {
    this.counts = counts;
    this.postponed = postponed;
    this.epoch = epoch;
    capture =
        new Capture(
            lane, full ? Capture.NO_PRUNING : epoch, guess -> counts.enqueue(postponed, guess));
    judge = new Judge(lane, counts.verdicts());
  }

  Outcome run(AddressQueue.Batch candidates) {
    long start = System.nanoTime();
    for (long candidate = candidates.next(); candidate != 0; candidate = candidates.next()) {
      capture.from(candidate);
    }
    long captured = System.nanoTime();
    judge.judgeAll(capture.components());
    long judged = System.nanoTime();
    commit();
    return new Outcome(
        1,
        capture.captured(),
        judge.deadNodes(),
        judge.sparedComponents(),
        captured - start,
        judged - captured,
        System.nanoTime() - judged);
  }

  /** The last phase: frees the dead and unpins the others. */
  void commit() {
    for (long node = capture.components(); node != 0; ) {
      long link = Scratch.link(node);
      if (!Scratch.has(link, Scratch.DEAD)) {
        unclaim(node, link);
      } else if (Scratch.has(link, Scratch.LEAVES)) {
        counts.dispose(node);
      } else {
        counts.disposeAlone(node);
      }
      node = Scratch.next(link);
    }
  }

  private void unclaim(long node, long link) {
    // After any cut, every surviving candidate stays one: what it reaches may close a cycle there.
    boolean keep =
        Scratch.has(link, Scratch.RETRY)
            || (capture.wasCut() && Scratch.has(link, Scratch.WAS_CANDIDATE));
    long fromDead = Header.get(node, Scratch.SEARCH);
    Header.set(node, Header.STAMP, epoch);
    long word;
    do {
      word = Header.word(node);
      if (!Word.isOpen(word)) {
        counts.releaseWeak(node); // it died under our pin
        return;
      }
    } while (!Header.replaceWord(
        node, word, (word & ~(Word.LANE | Word.WATCHED)) | (keep ? Word.CANDIDATE : 0)));
    if (keep && !Word.has(word, Word.CANDIDATE)) {
      counts.enqueue(postponed, node);
    }
    for (long i = 0; i < fromDead; i++) {
      counts.release(node);
    }
  }
}
