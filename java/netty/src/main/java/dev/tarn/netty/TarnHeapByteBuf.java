package dev.tarn.netty;

import dev.tarn.spi.Memory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledHeapByteBuf;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.ScatteringByteChannel;

/**
 * A buffer on a Java array. One from a pool of Netty's would name that pool as its {@link #alloc},
 * and direct buffers made from it would escape the limit.
 *
 * <p>Only the first array goes back to the cache, at the last release. No race with a resize can
 * then give an array back twice.
 */
final class TarnHeapByteBuf extends UnpooledHeapByteBuf {
  private final byte[] first;
  private final Tally used;

  /** The array's length less the capacity. */
  private int slack;

  TarnHeapByteBuf(
      ByteBufAllocator allocator, Tally used, byte[] array, int capacity, int maxCapacity) {
    super(allocator, array, maxCapacity);
    first = array;
    this.used = used;
    slack = array.length - capacity;
    clear();
    used.add(capacity);
  }

  @Override
  public int capacity() {
    return super.capacity() - slack;
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    checkNewCapacity(newCapacity);
    int had = capacity();
    if (newCapacity > super.capacity()) {
      // The allocator stops rounding up when its direct memory is full.
      long roomy = Math.min(super.capacity() * 9L / 8, Math.min(maxCapacity(), Memory.MAX_VIEW));
      super.capacity(Math.max(newCapacity, (int) roomy));
    } else if (newCapacity < had / 2) {
      super.capacity(newCapacity);
    }
    slack = super.capacity() - newCapacity;
    trimIndicesToCapacity(newCapacity);
    used.add(newCapacity - had);
    return this;
  }

  @Override
  protected void deallocate() {
    used.add(-capacity());
    slack = 0;
    super.deallocate();
    ArrayCache.give(first);
  }

  /** The superclass leaves the bounds of the methods below to the array, which is too long. */
  private int within(int index, int length) {
    checkIndex(index, length);
    return index;
  }

  @Override
  public byte getByte(int index) {
    return super.getByte(within(index, 1));
  }

  @Override
  public ByteBuf setByte(int index, int value) {
    return super.setByte(within(index, 1), value);
  }

  @Override
  public short getShort(int index) {
    return super.getShort(within(index, 2));
  }

  @Override
  public ByteBuf setShort(int index, int value) {
    return super.setShort(within(index, 2), value);
  }

  @Override
  public short getShortLE(int index) {
    return super.getShortLE(within(index, 2));
  }

  @Override
  public ByteBuf setShortLE(int index, int value) {
    return super.setShortLE(within(index, 2), value);
  }

  @Override
  public int getUnsignedMedium(int index) {
    return super.getUnsignedMedium(within(index, 3));
  }

  @Override
  public ByteBuf setMedium(int index, int value) {
    return super.setMedium(within(index, 3), value);
  }

  @Override
  public int getUnsignedMediumLE(int index) {
    return super.getUnsignedMediumLE(within(index, 3));
  }

  @Override
  public ByteBuf setMediumLE(int index, int value) {
    return super.setMediumLE(within(index, 3), value);
  }

  @Override
  public int getInt(int index) {
    return super.getInt(within(index, 4));
  }

  @Override
  public ByteBuf setInt(int index, int value) {
    return super.setInt(within(index, 4), value);
  }

  @Override
  public int getIntLE(int index) {
    return super.getIntLE(within(index, 4));
  }

  @Override
  public ByteBuf setIntLE(int index, int value) {
    return super.setIntLE(within(index, 4), value);
  }

  @Override
  public long getLong(int index) {
    return super.getLong(within(index, 8));
  }

  @Override
  public ByteBuf setLong(int index, long value) {
    return super.setLong(within(index, 8), value);
  }

  @Override
  public long getLongLE(int index) {
    return super.getLongLE(within(index, 8));
  }

  @Override
  public ByteBuf setLongLE(int index, long value) {
    return super.setLongLE(within(index, 8), value);
  }

  @Override
  public ByteBuf getBytes(int index, ByteBuffer dst) {
    return super.getBytes(within(index, dst.remaining()), dst);
  }

  @Override
  public ByteBuf setBytes(int index, ByteBuffer src) {
    return super.setBytes(within(index, src.remaining()), src);
  }

  @Override
  public ByteBuf getBytes(int index, OutputStream out, int length) throws IOException {
    return super.getBytes(within(index, length), out, length);
  }

  @Override
  public int setBytes(int index, InputStream in, int length) throws IOException {
    return super.setBytes(within(index, length), in, length);
  }

  @Override
  public int getBytes(int index, GatheringByteChannel out, int length) throws IOException {
    return super.getBytes(within(index, length), out, length);
  }

  @Override
  public int setBytes(int index, ScatteringByteChannel in, int length) throws IOException {
    return super.setBytes(within(index, length), in, length);
  }

  @Override
  public int getBytes(int index, FileChannel out, long position, int length) throws IOException {
    return super.getBytes(within(index, length), out, position, length);
  }

  @Override
  public int setBytes(int index, FileChannel in, long position, int length) throws IOException {
    return super.setBytes(within(index, length), in, position, length);
  }

  @Override
  public ByteBuffer nioBuffer(int index, int length) {
    return super.nioBuffer(within(index, length), length);
  }
}
