package dev.tarn.netty;

import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Spare arrays for heap buffers, in lengths that are powers of two. All allocators share it, so it
 * holds at most 16 MiB in a process, and no thread holds anything. Wait-free.
 */
final class ArrayCache {
  /** A shorter array is cheaper to make than to keep. */
  private static final int MIN_LENGTH = 256;

  private static final int MAX_LENGTH = 1 << 20;
  private static final int STRIPES = 8;

  /** A stripe has a slot for each length. A thread tries its own stripe first. */
  private static final AtomicReferenceArray<byte[]> SLOTS =
      new AtomicReferenceArray<>(STRIPES * Integer.SIZE);

  private ArrayCache() {}

  /** Runs the class's initializers now. The first buffer may be made deep in a call stack. */
  static void initialize() {}

  /** Returns an array of any contents, with a length between the two. */
  static byte[] take(int least, int most) {
    int length = Integer.highestOneBit(least - 1) << 1;
    if (!keeps(length) || length > most) {
      return new byte[least];
    }
    for (int probe = 0; probe < STRIPES; probe++) {
      int slot = slot(length, probe);
      byte[] spare = SLOTS.get(slot);
      if (spare != null && SLOTS.compareAndSet(slot, spare, null)) {
        return spare;
      }
    }
    return new byte[length];
  }

  /** Nobody may use the array afterwards. It may push out another, which becomes garbage. */
  static void give(byte[] array) {
    if (keeps(array.length)) {
      int probe = 0;
      while (probe < STRIPES && SLOTS.get(slot(array.length, probe)) != null) {
        probe++;
      }
      SLOTS.setRelease(slot(array.length, probe), array);
    }
  }

  private static boolean keeps(int length) {
    return length >= MIN_LENGTH && length <= MAX_LENGTH && Integer.bitCount(length) == 1;
  }

  private static int slot(int length, int probe) {
    int stripe = (int) (Thread.currentThread().threadId() + probe) & (STRIPES - 1);
    return stripe * Integer.SIZE + Integer.numberOfLeadingZeros(length - 1);
  }
}
