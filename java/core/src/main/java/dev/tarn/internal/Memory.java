package dev.tarn.internal;

import dev.tarn.bindings.tarn_h;
import java.lang.foreign.MemorySegment;
import java.util.Objects;

/**
 * Access to blocks by address. Callers check bounds. A heap never unmaps a range, so an access that
 * races with a free reads or writes stale bytes, but cannot crash the JVM.
 */
public final class Memory {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private static final long ZERO_STEP = tarn_h.TARN_MAX_ZEROED();

  private Memory() {}

  public static void copy(long from, long to, long length) {
    MemorySegment.copy(ALL, from, ALL, to, length);
  }

  /** In C, since the JDK fills a word at a time. */
  public static void zero(long address, long length) {
    Objects.checkFromIndexSize(address, length, Long.MAX_VALUE);
    long done = 0;
    for (; length - done > ZERO_STEP; done += ZERO_STEP) {
      CriticalCalls.zero(address + done, ZERO_STEP);
    }
    CriticalCalls.zero(address + done, length - done);
  }
}
