package dev.tarn.netty;

import static dev.tarn.internal.Memory.ALL;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tarn.internal.Memory;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Reads, writes and searches the bytes at an address. Netty checks the bounds before it calls the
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

  private static final long EVERY_BYTE = 0x0101010101010101L;

  long address;

  AddressedByteBuf(long address, int maxCapacity) {
    super(maxCapacity);
    this.address = address;
  }

  @Override
  protected final byte _getByte(int index) {
    return ALL.get(JAVA_BYTE, address + index);
  }

  @Override
  protected final void _setByte(int index, int value) {
    ALL.set(JAVA_BYTE, address + index, (byte) value);
  }

  @Override
  protected final short _getShort(int index) {
    return ALL.get(SHORT_BE, address + index);
  }

  @Override
  protected final void _setShort(int index, int value) {
    ALL.set(SHORT_BE, address + index, (short) value);
  }

  @Override
  protected final short _getShortLE(int index) {
    return ALL.get(SHORT_LE, address + index);
  }

  @Override
  protected final void _setShortLE(int index, int value) {
    ALL.set(SHORT_LE, address + index, (short) value);
  }

  @Override
  protected final int _getInt(int index) {
    return ALL.get(INT_BE, address + index);
  }

  @Override
  protected final void _setInt(int index, int value) {
    ALL.set(INT_BE, address + index, value);
  }

  @Override
  protected final int _getIntLE(int index) {
    return ALL.get(INT_LE, address + index);
  }

  @Override
  protected final void _setIntLE(int index, int value) {
    ALL.set(INT_LE, address + index, value);
  }

  @Override
  protected final long _getLong(int index) {
    return ALL.get(LONG_BE, address + index);
  }

  @Override
  protected final void _setLong(int index, long value) {
    ALL.set(LONG_BE, address + index, value);
  }

  @Override
  protected final long _getLongLE(int index) {
    return ALL.get(LONG_LE, address + index);
  }

  @Override
  protected final void _setLongLE(int index, long value) {
    ALL.set(LONG_LE, address + index, value);
  }

  @Override
  protected final int _getUnsignedMedium(int index) {
    return (_getShort(index) & 0xffff) << 8 | (_getByte(index + 2) & 0xff);
  }

  @Override
  protected final void _setMedium(int index, int value) {
    _setShort(index, value >>> 8);
    _setByte(index + 2, value);
  }

  @Override
  protected final int _getUnsignedMediumLE(int index) {
    return (_getShortLE(index) & 0xffff) | (_getByte(index + 2) & 0xff) << 16;
  }

  @Override
  protected final void _setMediumLE(int index, int value) {
    _setShortLE(index, value);
    _setByte(index + 2, value >>> 16);
  }

  @Override
  public final ByteBuf setZero(int index, int length) {
    if (length != 0) {
      checkIndex(index, length);
      Memory.zero(address + index, length);
    }
    return this;
  }

  @Override
  public final ByteBuf writeZero(int length) {
    if (length != 0) {
      ensureWritable(length);
      setZero(writerIndex(), length).writerIndex(writerIndex() + length);
    }
    return this;
  }

  /** Searches forward eight bytes at a time, with Mycroft's test for a zero byte in a word. */
  @Override
  public final int indexOf(int fromIndex, int toIndex, byte value) {
    if (fromIndex < 0 || fromIndex >= toIndex || capacity() == 0) {
      return super.indexOf(fromIndex, toIndex, value);
    }
    checkIndex(fromIndex, toIndex - fromIndex);
    MemorySegment bytes = ALL.asSlice(address + fromIndex, toIndex - fromIndex);
    int length = toIndex - fromIndex;
    long pattern = (value & 0xffL) * EVERY_BYTE;
    int offset = 0;
    for (; offset < length - 7; offset += Long.BYTES) {
      long word = bytes.get(LONG_LE, offset) ^ pattern;
      long zeros = (word - EVERY_BYTE) & ~word & (EVERY_BYTE << 7);
      if (zeros != 0) {
        return fromIndex + offset + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    for (; offset < length; offset++) {
      if (bytes.get(JAVA_BYTE, offset) == value) {
        return fromIndex + offset;
      }
    }
    return -1;
  }
}
