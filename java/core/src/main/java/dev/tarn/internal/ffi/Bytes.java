package dev.tarn.internal.ffi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Access to blocks by address. Callers check bounds. A heap never unmaps a range, so an access that
 * races with a free reads or writes stale bytes, but cannot crash the JVM.
 *
 * <p>A safepoint waits for the whole of a copy by the JDK, so long ones go in steps.
 */
public final class Bytes {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** About 10 microseconds of copying. */
  private static final int STEP = 256 * 1024;

  private Bytes() {}

  /** Changes no block's address, but tells the JIT that small offsets from it stay in ALL. */
  public static long bounded(long address) {
    return address & ((1L << 48) - 1);
  }

  /** An ordinary downcall that does nothing. Unlike a loop's own, the JIT cannot drop this poll. */
  public static void pollForSafepoint() {
    tarn_h.tarn_block_size(0, 0);
  }

  /** The two ranges may overlap. */
  public static void copy(
      MemorySegment source, long from, MemorySegment target, long to, long length) {
    if (length <= STEP) {
      MemorySegment.copy(source, from, target, to, length);
    } else {
      copyInSteps(source.asSlice(from, length), target.asSlice(to, length));
    }
  }

  public static void copy(long from, byte[] target, int offset, int length) {
    if (length <= STEP) {
      MemorySegment.copy(ALL, JAVA_BYTE, from, target, offset, length);
    } else {
      copy(ALL, from, MemorySegment.ofArray(target), offset, length);
    }
  }

  public static void copy(byte[] source, int offset, long to, int length) {
    if (length <= STEP) {
      MemorySegment.copy(source, offset, ALL, JAVA_BYTE, to, length);
    } else {
      copy(MemorySegment.ofArray(source), offset, ALL, to, length);
    }
  }

  private static void copyInSteps(MemorySegment source, MemorySegment target) {
    long length = source.byteSize();
    long ahead = target.address() - source.address();
    boolean backwards = source.isNative() && target.isNative() && ahead > 0 && ahead < length;
    for (long done = 0; done < length; done += STEP) {
      long step = Math.min(STEP, length - done);
      long offset = backwards ? length - done - step : done;
      MemorySegment.copy(source, offset, target, offset, step);
      pollForSafepoint();
    }
  }

  public static void fill(long address, long length, byte value) {
    long done = 0;
    for (; length - done > STEP; done += STEP) {
      ALL.asSlice(address + done, STEP).fill(value);
      pollForSafepoint();
    }
    ALL.asSlice(address + done, length - done).fill(value);
  }

  /** In C, since the JDK fills a word at a time. */
  public static void zero(long address, long length) {
    Objects.checkFromIndexSize(address, length, Long.MAX_VALUE);
    if (CriticalCalls.tryZero(address, length) < 0) {
      tarn_h.tarn_zero(address, length);
    }
  }

  /** Returns the address of the first byte that equals {@code value}, or 0. */
  public static long find(long address, long length, byte value) {
    Objects.checkFromIndexSize(address, length, Long.MAX_VALUE);
    long found = CriticalCalls.tryFind(address, length, value);
    return found >= 0 ? found : tarn_h.tarn_find(address, length, value);
  }
}
