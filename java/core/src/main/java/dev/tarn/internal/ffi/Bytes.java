package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Access to blocks by address. Callers check bounds. A heap never unmaps a range, so an access that
 * races with a free reads or writes stale bytes, but cannot crash the JVM.
 */
public final class Bytes {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final long STEP = tarn_h.TARN_MAX_ZEROED();

  private Bytes() {}

  /** Changes no block's address, but tells the JIT that small offsets from it stay in ALL. */
  public static long bounded(long address) {
    return address & ((1L << 48) - 1);
  }

  public static void copy(long from, long to, long length) {
    MemorySegment.copy(ALL, from, ALL, to, length);
  }

  /** In C, since the JDK fills a word at a time. */
  public static void zero(long address, long length) {
    Objects.checkFromIndexSize(address, length, Long.MAX_VALUE);
    long done = 0;
    for (; length - done > STEP; done += STEP) {
      CriticalCalls.zero(address + done, STEP);
    }
    CriticalCalls.zero(address + done, length - done);
  }

  /** Returns the address of the first byte that equals {@code value}, or 0. */
  public static long find(long address, long length, byte value) {
    Objects.checkFromIndexSize(address, length, Long.MAX_VALUE);
    long done = 0;
    for (; length - done > STEP; done += STEP) {
      long found = CriticalCalls.find(address + done, STEP, value);
      if (found != 0) {
        return found;
      }
    }
    return CriticalCalls.find(address + done, length - done, value);
  }
}
