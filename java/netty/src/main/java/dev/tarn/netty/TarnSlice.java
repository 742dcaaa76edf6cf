package dev.tarn.netty;

import io.netty.buffer.SlicedByteBuf;

/** Netty's slice, with its reads inlined as {@link InlinedByteBuf}'s are. */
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
    return parent._getByte(offset + index);
  }

  @Override
  public byte readByte() {
    return super.readByte();
  }

  @Override
  public short getShort(int index) {
    checkIndex(index, Short.BYTES);
    return parent._getShort(offset + index);
  }

  @Override
  public short readShort() {
    return super.readShort();
  }

  @Override
  public int getInt(int index) {
    checkIndex(index, Integer.BYTES);
    return parent._getInt(offset + index);
  }

  @Override
  public int readInt() {
    return super.readInt();
  }

  @Override
  public long getLong(int index) {
    checkIndex(index, Long.BYTES);
    return parent._getLong(offset + index);
  }

  @Override
  public long readLong() {
    return super.readLong();
  }
}
