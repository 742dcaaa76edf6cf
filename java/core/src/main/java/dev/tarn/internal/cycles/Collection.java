package dev.tarn.internal.cycles;

import dev.tarn.internal.counts.AddressQueue;
import dev.tarn.internal.counts.Budget;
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
  private final Budget budget;
  private long freedBytes;

  /** A full collection ignores stamps. */
  Collection(Counts counts, AddressQueue postponed, int lane, int epoch, boolean full) {
    this(counts, postponed, lane, epoch, full, Budget.unlimited());
  }

  /** The budget is for the capture, and then for what dies with the dead. */
  Collection(
      Counts counts, AddressQueue postponed, int lane, int epoch, boolean full, Budget budget) {
    this.counts = counts;
    this.postponed = postponed;
    this.epoch = epoch;
    this.budget = budget;
    int pruneAt = full ? Capture.NO_PRUNING : epoch;
    capture = new Capture(lane, pruneAt, budget, guess -> counts.enqueue(postponed, guess));
    judge = new Judge(lane, counts.verdicts());
  }

  /** It stops taking candidates when its budget is spent. */
  Outcome run(AddressQueue.Batch candidates) {
    long start = System.nanoTime();
    for (long candidate = 0; budget.spend(0) && (candidate = candidates.next()) != 0; ) {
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
        freedBytes,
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
      } else {
        freedBytes += Counts.bytesOf(node);
        if (Scratch.has(link, Scratch.LEAVES)) {
          counts.dispose(node, budget);
        } else {
          counts.disposeAlone(node);
        }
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
      counts.release(node, budget);
    }
  }
}
