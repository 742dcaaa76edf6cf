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
  private final AddressQueue parked;
  private final int epoch;

  /** A full collection ignores stamps. */
  Collection(Counts counts, AddressQueue parked, int lane, int epoch, boolean full) {
    this.counts = counts;
    this.parked = parked;
    this.epoch = epoch;
    capture = new Capture(lane, full ? Capture.NO_PRUNING : epoch, parked);
    judge = new Judge(lane, counts.verdicts());
  }

  Outcome run(AddressQueue.Batch candidates) {
    long start = System.nanoTime();
    long candidate = 0;
    try {
      while ((candidate = candidates.next()) != 0) {
        capture.from(candidate);
      }
    } catch (RuntimeException | Error e) {
      capture.abandon();
      commit();
      for (; candidate != 0; candidate = candidates.next()) {
        parked.add(candidate);
      }
      throw e;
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

  /** The last phase: frees the dead and unpins the others, all of them even if some step throws. */
  void commit() {
    OutOfMemoryError failure = null;
    for (long node = capture.components(); node != 0; ) {
      long link = Scratch.link(node);
      try {
        if (!Scratch.has(link, Scratch.DEAD)) {
          unclaim(node, link);
        } else if (Scratch.has(link, Scratch.LEAVES)) {
          counts.dispose(node);
        } else {
          counts.disposeAlone(node);
        }
      } catch (OutOfMemoryError e) {
        failure = e; // the Java heap had no room for a queue's next segment
      }
      node = Scratch.next(link);
    }
    if (failure != null) {
      throw failure;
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
      parked.add(node);
    }
    for (long i = 0; i < fromDead; i++) {
      counts.release(node);
    }
  }
}
