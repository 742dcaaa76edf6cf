package dev.tarn.netty;

import static dev.tarn.spi.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tarn.spi.Memory;
import io.netty.util.IllegalReferenceCountException;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Objects;

/**
 * Reads and writes the primitives at an address. Netty checks the bounds before it calls the
 * methods whose names start with an underscore.
 */
abstract class AddressedByteBuf extends CountedByteBuf {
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

  /** The block's, with the sign bit set once it is freed. No segment takes it then. */
  long address;

  AddressedByteBuf(long address, int maxCapacity) {
    super(maxCapacity);
    this.address = address;
  }

  /** Returns the block's address, at which every access throws from now on. */
  final long giveUpBlock() {
    long block = address;
    address = block | Long.MIN_VALUE;
    return block;
  }

  /**
   * With both terms bounded, the JIT drops the segment's own check of their sum. It could not move
   * that one out of a loop, as it does these.
   */
  private long at(int index) {
    long block = address;
    if (block < 0) {
      throw new IllegalReferenceCountException(0);
    }
    return Memory.bounded(block) + Objects.checkIndex(index, Integer.MAX_VALUE);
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
