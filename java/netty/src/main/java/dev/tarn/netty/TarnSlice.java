package dev.tarn.netty;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A fixed range of a buffer, which shares its reference count and follows it when it moves. It
 * checks only its own bounds: the parent's block keeps every address that it once had.
 */
final class TarnSlice extends BulkByteBuf {
  private final TarnByteBuf parent;
  private final int offset;
  private final int length;

  TarnSlice(TarnByteBuf parent, int offset, int length) {
    super(length);
    this.parent = parent;
    this.offset = offset;
    this.length = length;
    writerIndex(length);
  }

  @Override
  long start() {
    return parent.start() + offset;
  }

  @Override
  public int capacity() {
    return length;
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    throw new UnsupportedOperationException("A slice has a fixed capacity");
  }

  @Override
  public ByteBuf slice(int index, int length) {
    return parent.slice(offset + within(index, length), length);
  }

  @Override
  public ByteBuf duplicate() {
    return slice(0, length).setIndex(readerIndex(), writerIndex());
  }

  @Override
  public ByteBuffer internalNioBuffer(int index, int length) {
    return nioBuffer(index, length);
  }

  @Override
  public ByteBuf unwrap() {
    return parent;
  }

  @Override
  public ByteBufAllocator alloc() {
    return parent.alloc();
  }

  @Override
  public ByteBuf touch(@Nullable Object hint) {
    parent.touch(hint);
    return this;
  }

  @Override
  public int refCnt() {
    return parent.refCnt();
  }

  @Override
  public ByteBuf retain() {
    return retain(1);
  }

  @Override
  public ByteBuf retain(int increment) {
    parent.retain(increment);
    return this;
  }

  @Override
  public boolean release() {
    return parent.release();
  }

  @Override
  public boolean release(int decrement) {
    return parent.release(decrement);
  }
}
