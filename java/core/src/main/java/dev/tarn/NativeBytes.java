package dev.tarn;

import static dev.tarn.internal.ffi.Bytes.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tarn.internal.ffi.Bytes;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Objects;

/**
 * Off-heap bytes behind a handle. Values are in the machine's byte order, at any offset.
 *
 * <p>A bad offset throws {@link IndexOutOfBoundsException}, and use after close throws {@link
 * IllegalStateException}. Accesses are plain, so threads that share the bytes must synchronize. One
 * that races with the close may reach stale bytes, but cannot crash the JVM or damage the heap.
 */
public abstract sealed class NativeBytes extends Handle permits Buffer, Node, NodeCursor {
  // Only a cursor changes them.
  long address;
  long size;

  NativeBytes(long address, long size) {
    this.address = address;
    this.size = size;
    // As for final fields: a handle that is published by a race still shows its own bounds.
    VarHandle.storeStoreFence();
  }

  /** The number of bytes. */
  public final long size() {
    return size;
  }

  long at(long offset, long length) {
    requireOpen();
    return address + Objects.checkFromIndexSize(offset, length, size);
  }

  public final boolean getBoolean(long offset) {
    return getByte(offset) != 0;
  }

  public final void setBoolean(long offset, boolean value) {
    setByte(offset, (byte) (value ? 1 : 0));
  }

  public final byte getByte(long offset) {
    return ALL.get(JAVA_BYTE, at(offset, Byte.BYTES));
  }

  public final void setByte(long offset, byte value) {
    ALL.set(JAVA_BYTE, at(offset, Byte.BYTES), value);
  }

  public final char getChar(long offset) {
    return ALL.get(JAVA_CHAR_UNALIGNED, at(offset, Character.BYTES));
  }

  public final void setChar(long offset, char value) {
    ALL.set(JAVA_CHAR_UNALIGNED, at(offset, Character.BYTES), value);
  }

  public final short getShort(long offset) {
    return ALL.get(JAVA_SHORT_UNALIGNED, at(offset, Short.BYTES));
  }

  public final void setShort(long offset, short value) {
    ALL.set(JAVA_SHORT_UNALIGNED, at(offset, Short.BYTES), value);
  }

  public final int getInt(long offset) {
    return ALL.get(JAVA_INT_UNALIGNED, at(offset, Integer.BYTES));
  }

  public final void setInt(long offset, int value) {
    ALL.set(JAVA_INT_UNALIGNED, at(offset, Integer.BYTES), value);
  }

  public final long getLong(long offset) {
    return ALL.get(JAVA_LONG_UNALIGNED, at(offset, Long.BYTES));
  }

  public final void setLong(long offset, long value) {
    ALL.set(JAVA_LONG_UNALIGNED, at(offset, Long.BYTES), value);
  }

  public final float getFloat(long offset) {
    return ALL.get(JAVA_FLOAT_UNALIGNED, at(offset, Float.BYTES));
  }

  public final void setFloat(long offset, float value) {
    ALL.set(JAVA_FLOAT_UNALIGNED, at(offset, Float.BYTES), value);
  }

  public final double getDouble(long offset) {
    return ALL.get(JAVA_DOUBLE_UNALIGNED, at(offset, Double.BYTES));
  }

  public final void setDouble(long offset, double value) {
    ALL.set(JAVA_DOUBLE_UNALIGNED, at(offset, Double.BYTES), value);
  }

  /** Fills {@code target} with the bytes from {@code offset} on. */
  public final void getBytes(long offset, byte[] target) {
    getBytes(offset, target, 0, target.length);
  }

  public final void getBytes(long offset, byte[] target, int targetOffset, int length) {
    MemorySegment.copy(ALL, JAVA_BYTE, at(offset, length), target, targetOffset, length);
  }

  /** Fills {@code target}, which may wrap an array of any primitive or a {@code ByteBuffer}. */
  public final void getBytes(long offset, MemorySegment target) {
    MemorySegment.copy(ALL, at(offset, target.byteSize()), target, 0, target.byteSize());
  }

  public final void setBytes(long offset, byte[] source) {
    setBytes(offset, source, 0, source.length);
  }

  public final void setBytes(long offset, byte[] source, int sourceOffset, int length) {
    MemorySegment.copy(source, sourceOffset, ALL, JAVA_BYTE, at(offset, length), length);
  }

  public final void setBytes(long offset, MemorySegment source) {
    MemorySegment.copy(source, 0, ALL, at(offset, source.byteSize()), source.byteSize());
  }

  /** The two ranges may overlap. */
  public final void setBytes(long offset, NativeBytes source, long sourceOffset, long length) {
    Bytes.copy(source.at(sourceOffset, length), at(offset, length), length);
  }

  public final void fill(long offset, long length, byte value) {
    ALL.asSlice(at(offset, length), length).fill(value);
  }
}
