package dev.tarn.netty;

import io.netty.buffer.ByteBuf;

/**
 * Gives the JIT its own copy of the common accessors. Netty's are compiled once for all classes of
 * buffer, and in a JVM that uses three or more, each makes four virtual calls. Here it knows the
 * class, and inlines all four.
 */
@SuppressWarnings("RedundantOverride")
abstract class InlinedByteBuf extends AddressedByteBuf {
  InlinedByteBuf(long address, int maxCapacity) {
    super(address, maxCapacity);
  }

  @Override
  public final byte getByte(int index) {
    return super.getByte(index);
  }

  @Override
  public final ByteBuf setByte(int index, int value) {
    return super.setByte(index, value);
  }

  @Override
  public final byte readByte() {
    return super.readByte();
  }

  @Override
  public final ByteBuf writeByte(int value) {
    return super.writeByte(value);
  }

  @Override
  public final short getShort(int index) {
    return super.getShort(index);
  }

  @Override
  public final ByteBuf setShort(int index, int value) {
    return super.setShort(index, value);
  }

  @Override
  public final short readShort() {
    return super.readShort();
  }

  @Override
  public final ByteBuf writeShort(int value) {
    return super.writeShort(value);
  }

  @Override
  public final int getUnsignedMedium(int index) {
    return super.getUnsignedMedium(index);
  }

  @Override
  public final ByteBuf setMedium(int index, int value) {
    return super.setMedium(index, value);
  }

  @Override
  public final int readUnsignedMedium() {
    return super.readUnsignedMedium();
  }

  @Override
  public final ByteBuf writeMedium(int value) {
    return super.writeMedium(value);
  }

  @Override
  public final int getInt(int index) {
    return super.getInt(index);
  }

  @Override
  public final ByteBuf setInt(int index, int value) {
    return super.setInt(index, value);
  }

  @Override
  public final int readInt() {
    return super.readInt();
  }

  @Override
  public final ByteBuf writeInt(int value) {
    return super.writeInt(value);
  }

  @Override
  public final int getIntLE(int index) {
    return super.getIntLE(index);
  }

  @Override
  public final ByteBuf setIntLE(int index, int value) {
    return super.setIntLE(index, value);
  }

  @Override
  public final int readIntLE() {
    return super.readIntLE();
  }

  @Override
  public final ByteBuf writeIntLE(int value) {
    return super.writeIntLE(value);
  }

  @Override
  public final long getLong(int index) {
    return super.getLong(index);
  }

  @Override
  public final ByteBuf setLong(int index, long value) {
    return super.setLong(index, value);
  }

  @Override
  public final long readLong() {
    return super.readLong();
  }

  @Override
  public final ByteBuf writeLong(long value) {
    return super.writeLong(value);
  }

  @Override
  public final long getLongLE(int index) {
    return super.getLongLE(index);
  }

  @Override
  public final ByteBuf setLongLE(int index, long value) {
    return super.setLongLE(index, value);
  }

  @Override
  public final long readLongLE() {
    return super.readLongLE();
  }

  @Override
  public final ByteBuf writeLongLE(long value) {
    return super.writeLongLE(value);
  }
}
