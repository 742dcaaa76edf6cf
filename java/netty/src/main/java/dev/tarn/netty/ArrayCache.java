package dev.tarn.netty;

import io.netty.util.concurrent.FastThreadLocal;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Spare arrays for heap buffers, in lengths that are powers of two. All allocators share it, so it
 * holds at most 16 MiB in a process, and 64 KiB for each event loop. Wait-free.
 */
final class ArrayCache {
  /** A shorter array is cheaper to make than to keep. */
  private static final int MIN_LENGTH = 256;

  private static final int MAX_LENGTH = 1 << 20;
  private static final int STRIPES = 8;

  /** A stripe has a slot for each length. A thread tries its own stripe first. */
  private static final AtomicReferenceArray<byte[]> SLOTS =
      new AtomicReferenceArray<>(STRIPES * Integer.SIZE);

  /** An event loop keeps one array of each length up to this, for which it needs no CAS. */
  private static final int MAX_OWN_LENGTH = 32 << 10;

  /** No class of Tarn's is in it, so a thread pins no class loader of Tarn's. */
  private static final FastThreadLocal<byte[] @Nullable []> OWN = new FastThreadLocal<>();

  private ArrayCache() {}

  /** Runs the class's initializers now. The first buffer may be made deep in a call stack. */
  static void initialize() {}

  /** Returns an array of any contents, with a length between the two. */
  static byte[] take(int least, int most) {
    int length = Integer.highestOneBit(least - 1) << 1;
    if (!keeps(length) || length > most) {
      return new byte[least];
    }
    byte[] @Nullable [] own = own(length);
    byte[] kept = own != null ? own[rank(length)] : null;
    if (own != null && kept != null) {
      own[rank(length)] = null;
      return kept;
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
    if (!keeps(array.length)) {
      return;
    }
    byte[] @Nullable [] own = own(array.length);
    if (own != null && own[rank(array.length)] == null) {
      own[rank(array.length)] = array;
      return;
    }
    int probe = 0;
    while (probe < STRIPES && SLOTS.get(slot(array.length, probe)) != null) {
      probe++;
    }
    SLOTS.setRelease(slot(array.length, probe), array);
  }

  private static byte @Nullable [] @Nullable [] own(int length) {
    if (length > MAX_OWN_LENGTH || !(Thread.currentThread() instanceof FastThreadLocalThread)) {
      return null;
    }
    byte[] @Nullable [] own = OWN.getIfExists();
    if (own == null) {
      own = new byte[rank(MAX_OWN_LENGTH) + 1][];
      OWN.set(own);
    }
    return own;
  }

  private static int rank(int length) {
    return Integer.numberOfTrailingZeros(length);
  }

  private static boolean keeps(int length) {
    return length >= MIN_LENGTH && length <= MAX_LENGTH && Integer.bitCount(length) == 1;
  }

  private static int slot(int length, int probe) {
    int stripe = (int) (Thread.currentThread().threadId() + probe) & (STRIPES - 1);
    return stripe * Integer.SIZE + rank(length);
  }
}
