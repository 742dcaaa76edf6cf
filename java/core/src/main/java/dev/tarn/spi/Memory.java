package dev.tarn.spi;

import dev.tarn.internal.ffi.Bytes;
import java.lang.foreign.MemorySegment;

/**
 * The bytes of blocks, by address. The caller checks the bounds: an address outside every block can
 * crash the JVM. A heap never unmaps a block's range, so an access that races with its free cannot.
 */
public final class Memory {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = Bytes.ALL;

  private Memory() {}

  /**
   * {@return the same address, in a form that tells the JIT that small offsets stay in {@link
   * #ALL}} The JIT then drops the segment's range check, and can vectorize a loop.
   *
   * @param address in a block
   */
  public static long bounded(long address) {
    return Bytes.bounded(address);
  }

  /**
   * Copies between blocks. The ranges may overlap.
   *
   * @param from the source's address
   * @param to the target's address
   * @param length in bytes
   */
  public static void copy(long from, long to, long length) {
    Bytes.copy(from, to, length);
  }

  /**
   * Clears bytes, faster than {@link MemorySegment#fill} does.
   *
   * @param address of the first
   * @param length in bytes
   */
  public static void zero(long address, long length) {
    Bytes.zero(address, length);
  }

  /**
   * {@return the address of the first byte that equals {@code value}, or 0}
   *
   * @param address where to start
   * @param length how many bytes to search
   * @param value what to look for
   */
  public static long find(long address, long length, byte value) {
    return Bytes.find(address, length, value);
  }
}
