package dev.tarn.internal.counts;

import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * The lives of one heap's nodes. The strong count keeps the payload and what the slots point at;
 * the weak count keeps the header. Any thread may call any method.
 *
 * <p>The counts are Verona's, with one change: the last release closes the word in the same CAS, so
 * an open word never has a count of zero and an upgrade has no second case.
 */
public final class Counts {
  private final Blocks payloads;
  private final Blocks headers;
  private final Verdicts verdicts = new Verdicts();
  private final AddressQueue candidates;
  private final AddressQueue deferred;

  /** Deferred releases that were too much for a helper. */
  private final AddressQueue overBudget;

  private final LongAdder otherBlocks = new LongAdder();
  private final Blocks segments = new Segments();

  /** Whether a node may be flagged as a candidate and be in no queue. The collector clears it. */
  public volatile boolean candidatesLost;

  /**
   * Payloads and headers come from different address ranges; see {@link Word}. {@code onWork} runs
   * when there comes to be work for the collector.
   */
  public Counts(Blocks payloads, Blocks headers, Runnable onWork) {
    candidates = new AddressQueue(onWork);
    deferred = new AddressQueue(onWork);
    overBudget = new AddressQueue(onWork);
    this.payloads = payloads;
    this.headers = headers;
  }

  public Verdicts verdicts() {
    return verdicts;
  }

  /** Guesses: a candidate may die, and its header be reused, while its address waits here. */
  public AddressQueue candidates() {
    return candidates;
  }

  public boolean hasWork() {
    return candidatesLost || candidates.size() + deferred.size() + overBudget.size() > 0;
  }

  /** Adds a node that is flagged as a candidate, or failing that has the collector look for it. */
  public void enqueue(AddressQueue queue, long candidate) {
    if (!queue.offer(candidate)) {
      candidatesLost = true;
    }
  }

  /** How many live metadata blocks are not live nodes: segments, and headers of the dead. */
  public long otherBlocks() {
    return otherBlocks.sum();
  }

  public static long headerSize(int slots) {
    return Header.SLOTS + (long) slots * Long.BYTES;
  }

  /** About what a node takes. */
  public static long bytesOf(long node) {
    return headerSize(Slots.count(node)) + Header.get(node, Header.PAYLOAD_SIZE);
  }

  /** Returns a node that the caller holds, with empty slots and a zeroed payload. */
  public long create(int slots, long payloadSize) {
    long payload = payloadSize == 0 ? 0 : payloads.allocate(payloadSize);
    long node;
    try {
      node = headers.allocate(headerSize(slots));
    } catch (RuntimeException | Error e) {
      freePayload(payload);
      throw e;
    }
    Header.set(node, Header.PAYLOAD, payload);
    Header.set(node, Header.PAYLOAD_SIZE, payloadSize);
    Header.set(node, Header.SLOT_COUNTS, (long) slots << 32 | slots);
    Header.setRelease(node, Header.WEAK, Header.WEAK_TAG + 1);
    Header.setRelease(node, Header.WORD, Word.OPEN | (slots > 0 ? Word.HAS_SLOTS : 0) | 1);
    return node;
  }

  public void growSlots(long node, int count) {
    Slots.grow(node, count, segments);
  }

  /**
   * Takes a count on whatever node lives at {@code guess}, if any. The caller must then check that
   * it is the node it meant, and {@link #releaseLater} it if not. Lock-free.
   */
  public boolean acquire(long guess) {
    while (true) {
      long word = Header.word(guess);
      if (!Word.isOpen(word)) {
        return false;
      }
      if (Word.has(word, Word.CONDEMNED)) {
        return acquireCondemned(guess);
      }
      if (Header.replaceWord(guess, word, checked(word) + 1)) {
        return true;
      }
    }
  }

  /** Pins the header with a weak count, and then ends as an upgrade does. */
  private boolean acquireCondemned(long guess) {
    long weak;
    do {
      weak = Header.getVolatile(guess, Header.WEAK);
      if (weak <= Header.WEAK_TAG) {
        return false;
      }
    } while (!Header.compareAndSet(guess, Header.WEAK, weak, weak + 1));
    try {
      return upgrade(guess);
    } finally {
      releaseWeak(guess);
    }
  }

  /** Takes a count on a node whose weak count the caller has. False is final. Wait-free. */
  public boolean upgrade(long node) {
    // Read first, since an addition to a closed word is never taken back.
    long word = Header.word(node);
    if (!Word.isOpen(word)) {
      return false;
    }
    checked(word);
    word = Header.getAndAdd(node, Header.WORD, 1);
    return Word.isOpen(word) && (!Word.has(word, Word.CONDEMNED) || appeal(node, word));
  }

  /** The caller has added to the condemned word {@code seen}. Returns whether the node lives. */
  public boolean appeal(long node, long seen) {
    boolean spared = verdicts.spare(Word.lane(seen));
    // The lane may have gone on to another component, but then this node is closed, unmarked or in
    // a later trial. One that begins while it carries our count cannot end in its death.
    long word = Header.word(node);
    long trial = Word.CONDEMNED | Word.TRIAL;
    return Word.isOpen(word) && (spared || (word & trial) != (seen & trial));
  }

  private static long checked(long word) {
    if (Word.count(word) >= Word.MAX_COUNT) {
      throw new IllegalStateException(
          "A node can have at most " + Word.MAX_COUNT + " strong references; close some");
    }
    return word;
  }

  /** Gives up a count. If it was the last, frees the node and all that only it kept. */
  public void release(long node) {
    release(node, null);
  }

  /** What the budget does not reach is left to the background. */
  public void release(long node, @Nullable Budget budget) {
    if (releaseWithin(node, budget)) {
      dispose(node, budget);
    }
  }

  /** Gives up a count in bounded time: the last one waits for {@link #releaseDeferred}. */
  public void releaseLater(long node) {
    if (!releaseUnlessLast(node) && !deferred.offer(node)) {
      release(node); // late rather than never, while the Java heap is full
    }
  }

  public void releaseDeferred() {
    AddressQueue.Batch batch = new AddressQueue.Batch();
    deferred.takeAll(batch);
    overBudget.takeAll(batch);
    for (long node = batch.next(); node != 0; node = batch.next()) {
      release(node);
    }
  }

  /**
   * For a thread that only helps: some of its own stripe's, and the rest goes to the background.
   */
  public void releaseDeferred(Budget budget) {
    AddressQueue.Batch batch = new AddressQueue.Batch();
    deferred.takeStripe(AddressQueue.ownStripe(), batch);
    for (long node = 0; budget.spend(0) && (node = batch.next()) != 0; ) {
      release(node, budget);
    }
    overBudget.putBack(batch);
  }

  /** Gives up a count. Returns whether it was the last, which it takes only if it can afford to. */
  private boolean releaseWithin(long node, @Nullable Budget budget) {
    return !releaseUnlessLast(node)
        && (budget == null || budget.spend(Slots.count(node)) || !overBudget.offer(node))
        && closeOrRelease(node);
  }

  private boolean releaseUnlessLast(long node) {
    while (true) {
      long word = Header.word(node);
      if (Word.count(word) == 1) {
        return false;
      }
      long candidacy = Word.has(word, Word.HAS_SLOTS) ? Word.CANDIDATE & ~word : 0;
      if (Header.replaceWord(node, word, ((word - 1) & ~Word.WATCHED) | candidacy)) {
        if (candidacy != 0) {
          try {
            enqueue(candidates, node);
          } catch (StackOverflowError _) {
            candidatesLost = true;
          }
        }
        return true;
      }
    }
  }

  /** Gives up what looked like the last count. Returns whether it was, and the word is closed. */
  private boolean closeOrRelease(long node) {
    do {
      long word = Header.word(node);
      // A collection that finds its node closed gives up a weak count, which must be there by then.
      boolean claimed = Word.has(word, Word.LANE);
      if (claimed) {
        retainWeak(node);
      }
      if (Word.count(word) == 1 && Header.replaceWord(node, word, 0)) {
        return true;
      }
      if (claimed) {
        releaseWeak(node);
      }
    } while (!releaseUnlessLast(node));
    return false;
  }

  /** Frees a closed node, and whatever dies with it, without recursion. */
  public void dispose(long closed, @Nullable Budget budget) {
    long waiting = enlist(closed, 0);
    while (waiting != 0) {
      long node = waiting;
      waiting = Header.get(node, Header.PAYLOAD);
      for (int index = Slots.count(node) - 1; index >= 0; index--) {
        long target = Header.get(Slots.address(node, index), 0);
        if (target != 0 && releaseWithin(target, budget)) {
          waiting = enlist(target, waiting);
        }
      }
      dropOwnWeak(node);
    }
  }

  /** Frees a closed node whose slots hold no counts any more. */
  public void disposeAlone(long closed) {
    freePayload(Header.get(closed, Header.PAYLOAD));
    dropOwnWeak(closed);
  }

  private void dropOwnWeak(long node) {
    if (!dropWeak(node)) {
      otherBlocks.increment();
    }
  }

  private long enlist(long closed, long waiting) {
    freePayload(Header.get(closed, Header.PAYLOAD));
    Header.set(closed, Header.PAYLOAD, waiting);
    return closed;
  }

  private void freePayload(long payload) {
    if (payload != 0) {
      payloads.free(payload);
    }
  }

  /** The caller has a strong or a weak count. The weak count has 62 bits, and cannot overflow. */
  public void retainWeak(long node) {
    Header.getAndAdd(node, Header.WEAK, 1);
  }

  public void releaseWeak(long node) {
    if (dropWeak(node)) {
      otherBlocks.decrement();
    }
  }

  private boolean dropWeak(long node) {
    if (Header.getAndAdd(node, Header.WEAK, -1) != Header.WEAK_TAG + 1) {
      return false;
    }
    Slots.freeSegments(node, segments);
    headers.free(node);
    return true;
  }

  private final class Segments implements Blocks {
    @Override
    public long allocate(long size) {
      long segment = headers.allocate(size);
      otherBlocks.increment();
      return segment;
    }

    @Override
    public void free(long address) {
      otherBlocks.decrement();
      headers.free(address);
    }
  }
}
