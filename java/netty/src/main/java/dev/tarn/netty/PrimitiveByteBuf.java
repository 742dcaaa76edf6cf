package dev.tarn.netty;

import static dev.tarn.spi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tarn.spi.Memory;
import io.netty.buffer.AbstractByteBuf;
import io.netty.buffer.ByteBuf;
import io.netty.util.IllegalReferenceCountException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Reads and writes the primitives at an address, for buffers and slices alike.
 *
 * <p>It checks bounds and release itself, whatever Netty's flags say. Netty's accessors would call
 * {@link #refCnt}, whose volatile read keeps the JIT from moving checks out of a loop.
 */
abstract sealed class PrimitiveByteBuf extends AbstractByteBuf permits BulkByteBuf {
  private static final ValueLayout.OfShort SHORT_BE =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfShort SHORT_LE =
      ValueLayout.JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfInt INT_BE =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfInt INT_LE =
      ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
  private static final ValueLayout.OfLong LONG_BE =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);
  private static final ValueLayout.OfLong LONG_LE =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  PrimitiveByteBuf(int maxCapacity) {
    super(maxCapacity);
  }

  /** The first byte's address. It is negative once the block is freed. */
  abstract long start();

  @Override
  public final long memoryAddress() {
    long start = start();
    if (start < 0) {
      throw new IllegalReferenceCountException(0);
    }
    return start;
  }

  /** Returns the index, if so many bytes from it on are this buffer's. */
  final int within(int index, int length) {
    if (length < 0 || index < 0 || index > capacity() - length) {
      throw outOfBounds(index, length);
    }
    return index;
  }

  private IndexOutOfBoundsException outOfBounds(int index, int length) {
    memoryAddress();
    return new IndexOutOfBoundsException(
        "index: " + index + ", length: " + length + " (expected: range(0, " + capacity() + "))");
  }

  /** Moves the reader index on, and returns where it was. */
  private int toRead(int length) {
    memoryAddress();
    int index = readerIndex();
    if (index > writerIndex() - length) {
      checkReadableBytes(length);
    }
    readerIndex(within(index, length) + length);
    return index;
  }

  /** Moves the writer index on, and returns where it was. */
  private int toWrite(int length) {
    memoryAddress();
    int index = writerIndex();
    if (index > capacity() - length) {
      ensureWritable(length);
    }
    writerIndex(within(index, length) + length);
    return index;
  }

  /**
   * With both terms bounded, the JIT drops the segment's own check of their sum. It could not move
   * that one out of a loop, as it does these.
   */
  private long at(int index) {
    return Memory.bounded(memoryAddress()) + Objects.checkIndex(index, Integer.MAX_VALUE);
  }

  @Override
  public final byte getByte(int index) {
    return _getByte(within(index, 1));
  }

  @Override
  public final ByteBuf setByte(int index, int value) {
    _setByte(within(index, 1), value);
    return this;
  }

  @Override
  public final byte readByte() {
    return _getByte(toRead(1));
  }

  @Override
  public final ByteBuf writeByte(int value) {
    _setByte(toWrite(1), value);
    return this;
  }

  @Override
  public final short getShort(int index) {
    return _getShort(within(index, 2));
  }

  @Override
  public final ByteBuf setShort(int index, int value) {
    _setShort(within(index, 2), value);
    return this;
  }

  @Override
  public final short readShort() {
    return _getShort(toRead(2));
  }

  @Override
  public final ByteBuf writeShort(int value) {
    _setShort(toWrite(2), value);
    return this;
  }

  @Override
  public final short getShortLE(int index) {
    return _getShortLE(within(index, 2));
  }

  @Override
  public final ByteBuf setShortLE(int index, int value) {
    _setShortLE(within(index, 2), value);
    return this;
  }

  @Override
  public final short readShortLE() {
    return _getShortLE(toRead(2));
  }

  @Override
  public final ByteBuf writeShortLE(int value) {
    _setShortLE(toWrite(2), value);
    return this;
  }

  @Override
  public final int getUnsignedMedium(int index) {
    return _getUnsignedMedium(within(index, 3));
  }

  @Override
  public final ByteBuf setMedium(int index, int value) {
    _setMedium(within(index, 3), value);
    return this;
  }

  @Override
  public final int readUnsignedMedium() {
    return _getUnsignedMedium(toRead(3));
  }

  @Override
  public final ByteBuf writeMedium(int value) {
    _setMedium(toWrite(3), value);
    return this;
  }

  @Override
  public final int getUnsignedMediumLE(int index) {
    return _getUnsignedMediumLE(within(index, 3));
  }

  @Override
  public final ByteBuf setMediumLE(int index, int value) {
    _setMediumLE(within(index, 3), value);
    return this;
  }

  @Override
  public final int readUnsignedMediumLE() {
    return _getUnsignedMediumLE(toRead(3));
  }

  @Override
  public final ByteBuf writeMediumLE(int value) {
    _setMediumLE(toWrite(3), value);
    return this;
  }

  @Override
  public final int getInt(int index) {
    return _getInt(within(index, 4));
  }

  @Override
  public final ByteBuf setInt(int index, int value) {
    _setInt(within(index, 4), value);
    return this;
  }

  @Override
  public final int readInt() {
    return _getInt(toRead(4));
  }

  @Override
  public final ByteBuf writeInt(int value) {
    _setInt(toWrite(4), value);
    return this;
  }

  @Override
  public final int getIntLE(int index) {
    return _getIntLE(within(index, 4));
  }

  @Override
  public final ByteBuf setIntLE(int index, int value) {
    _setIntLE(within(index, 4), value);
    return this;
  }

  @Override
  public final int readIntLE() {
    return _getIntLE(toRead(4));
  }

  @Override
  public final ByteBuf writeIntLE(int value) {
    _setIntLE(toWrite(4), value);
    return this;
  }

  @Override
  public final long getLong(int index) {
    return _getLong(within(index, 8));
  }

  @Override
  public final ByteBuf setLong(int index, long value) {
    _setLong(within(index, 8), value);
    return this;
  }

  @Override
  public final long readLong() {
    return _getLong(toRead(8));
  }

  @Override
  public final ByteBuf writeLong(long value) {
    _setLong(toWrite(8), value);
    return this;
  }

  @Override
  public final long getLongLE(int index) {
    return _getLongLE(within(index, 8));
  }

  @Override
  public final ByteBuf setLongLE(int index, long value) {
    _setLongLE(within(index, 8), value);
    return this;
  }

  @Override
  public final long readLongLE() {
    return _getLongLE(toRead(8));
  }

  @Override
  public final ByteBuf writeLongLE(long value) {
    _setLongLE(toWrite(8), value);
    return this;
  }

  @Override
  protected final byte _getByte(int index) {
    return ALL.get(JAVA_BYTE, at(index));
  }

  @Override
  protected final void _setByte(int index, int value) {
    ALL.set(JAVA_BYTE, at(index), (byte) value);
  }

  @Override
  protected final short _getShort(int index) {
    return ALL.get(SHORT_BE, at(index));
  }

  @Override
  protected final void _setShort(int index, int value) {
    ALL.set(SHORT_BE, at(index), (short) value);
  }

  @Override
  protected final short _getShortLE(int index) {
    return ALL.get(SHORT_LE, at(index));
  }

  @Override
  protected final void _setShortLE(int index, int value) {
    ALL.set(SHORT_LE, at(index), (short) value);
  }

  @Override
  protected final int _getInt(int index) {
    return ALL.get(INT_BE, at(index));
  }

  @Override
  protected final void _setInt(int index, int value) {
    ALL.set(INT_BE, at(index), value);
  }

  @Override
  protected final int _getIntLE(int index) {
    return ALL.get(INT_LE, at(index));
  }

  @Override
  protected final void _setIntLE(int index, int value) {
    ALL.set(INT_LE, at(index), value);
  }

  @Override
  protected final long _getLong(int index) {
    return ALL.get(LONG_BE, at(index));
  }

  @Override
  protected final void _setLong(int index, long value) {
    ALL.set(LONG_BE, at(index), value);
  }

  @Override
  protected final long _getLongLE(int index) {
    return ALL.get(LONG_LE, at(index));
  }

  @Override
  protected final void _setLongLE(int index, long value) {
    ALL.set(LONG_LE, at(index), value);
  }

  @Override
  protected final int _getUnsignedMedium(int index) {
    return unsigned(index) << 16 | unsigned(index + 1) << 8 | unsigned(index + 2);
  }

  @Override
  protected final void _setMedium(int index, int value) {
    _setByte(index, value >>> 16);
    _setByte(index + 1, value >>> 8);
    _setByte(index + 2, value);
  }

  @Override
  protected final int _getUnsignedMediumLE(int index) {
    return (_getShortLE(index) & 0xffff) | unsigned(index + 2) << 16;
  }

  @Override
  protected final void _setMediumLE(int index, int value) {
    _setShortLE(index, value);
    _setByte(index + 2, value >>> 16);
  }

  private int unsigned(int index) {
    return _getByte(index) & 0xff;
  }
}
