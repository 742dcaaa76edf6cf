package dev.tarn.netty;

import io.netty.buffer.SlicedByteBuf;

/**
 * Netty's slice, but it knows its parent's class, so that its accessors are inlined as {@link
 * InlinedByteBuf}'s are. Like Netty's own, they check only the slice's bounds.
 */
@SuppressWarnings({"deprecation", "RedundantOverride"}) // it is Netty's only public slice class
final class TarnSlice extends SlicedByteBuf {
  private final TarnByteBuf parent;
  private final int offset;

  TarnSlice(TarnByteBuf parent, int offset, int length) {
    super(parent, offset, length);
    this.parent = parent;
    this.offset = offset;
  }

  @Override
  public TarnByteBuf unwrap() {
    return parent;
  }

  @Override
  public byte getByte(int index) {
    checkIndex(index, Byte.BYTES);
    return _getByte(index);
  }

  @Override
  public byte readByte() {
    return super.readByte();
  }

  @Override
  public short getShort(int index) {
    checkIndex(index, Short.BYTES);
    return _getShort(index);
  }

  @Override
  public short readShort() {
    return super.readShort();
  }

  @Override
  public int getInt(int index) {
    checkIndex(index, Integer.BYTES);
    return _getInt(index);
  }

  @Override
  public int readInt() {
    return super.readInt();
  }

  @Override
  public long getLong(int index) {
    checkIndex(index, Long.BYTES);
    return _getLong(index);
  }

  @Override
  public long readLong() {
    return super.readLong();
  }

  @Override
  protected byte _getByte(int index) {
    return parent._getByte(offset + index);
  }

  @Override
  protected void _setByte(int index, int value) {
    parent._setByte(offset + index, value);
  }

  @Override
  protected short _getShort(int index) {
    return parent._getShort(offset + index);
  }

  @Override
  protected void _setShort(int index, int value) {
    parent._setShort(offset + index, value);
  }

  @Override
  protected short _getShortLE(int index) {
    return parent._getShortLE(offset + index);
  }

  @Override
  protected void _setShortLE(int index, int value) {
    parent._setShortLE(offset + index, value);
  }

  @Override
  protected int _getUnsignedMedium(int index) {
    return parent._getUnsignedMedium(offset + index);
  }

  @Override
  protected void _setMedium(int index, int value) {
    parent._setMedium(offset + index, value);
  }

  @Override
  protected int _getUnsignedMediumLE(int index) {
    return parent._getUnsignedMediumLE(offset + index);
  }

  @Override
  protected void _setMediumLE(int index, int value) {
    parent._setMediumLE(offset + index, value);
  }

  @Override
  protected int _getInt(int index) {
    return parent._getInt(offset + index);
  }

  @Override
  protected void _setInt(int index, int value) {
    parent._setInt(offset + index, value);
  }

  @Override
  protected int _getIntLE(int index) {
    return parent._getIntLE(offset + index);
  }

  @Override
  protected void _setIntLE(int index, int value) {
    parent._setIntLE(offset + index, value);
  }

  @Override
  protected long _getLong(int index) {
    return parent._getLong(offset + index);
  }

  @Override
  protected void _setLong(int index, long value) {
    parent._setLong(offset + index, value);
  }

  @Override
  protected long _getLongLE(int index) {
    return parent._getLongLE(offset + index);
  }

  @Override
  protected void _setLongLE(int index, long value) {
    parent._setLongLE(offset + index, value);
  }
}
