package dev.tarn.spi;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.internal.ffi.Views;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * The bytes of blocks, by address. The caller checks the bounds: an address outside every block can
 * crash the JVM. A heap never unmaps a block's range, so an access that races with its free cannot.
 * None of these methods holds up a safepoint, however long it runs.
 */
public final class Memory {
  /** The whole address space, with global scope. A negative address is out of its bounds. */
  public static final MemorySegment ALL = Bytes.ALL;

  /** The most bytes that a {@link #view} can have. */
  public static final int MAX_VIEW = Views.MAX_LENGTH;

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
    Bytes.copy(ALL, from, ALL, to, length);
  }

  /**
   * Copies from a block to an array.
   *
   * @param from the source's address
   * @param target the array
   * @param offset in the array
   * @param length in bytes
   */
  public static void copy(long from, byte[] target, int offset, int length) {
    Bytes.copy(from, target, offset, length);
  }

  /**
   * Copies from an array to a block.
   *
   * @param source the array
   * @param offset in the array
   * @param to the target's address
   * @param length in bytes
   */
  public static void copy(byte[] source, int offset, long to, int length) {
    Bytes.copy(source, offset, to, length);
  }

  /**
   * Fills a segment from a block.
   *
   * @param from the source's address
   * @param target any segment
   */
  public static void copy(long from, MemorySegment target) {
    Bytes.copy(ALL, from, target, 0, target.byteSize());
  }

  /**
   * Copies a whole segment to a block.
   *
   * @param source any segment
   * @param to the target's address
   */
  public static void copy(MemorySegment source, long to) {
    Bytes.copy(source, 0, ALL, to, source.byteSize());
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

  /**
   * {@return a big-endian view that any thread and any kind of channel takes} It does not know when
   * its block is freed.
   *
   * @param address of its first byte
   * @param length up to {@code Integer.MAX_VALUE - 8}, which is the JDK's limit
   */
  public static ByteBuffer view(long address, int length) {
    return Views.of(address, length);
  }
}
