package dev.tarn.internal;

import java.lang.foreign.MemorySegment;

/**
 * Access to blocks by address. Callers check bounds. A heap never unmaps a range, so an access that
 * races with a free reads or writes stale bytes, but cannot crash the JVM.
 */
public final class Memory {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private Memory() {}

  public static void copy(long from, long to, long length) {
    MemorySegment.copy(ALL, from, ALL, to, length);
  }

  public static void zero(long address, long length) {
    ALL.asSlice(address, length).fill((byte) 0);
  }
}
