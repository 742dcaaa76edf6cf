package dev.tarn.netty;

import static dev.tarn.spi.Memory.ALL;

import dev.tarn.spi.Memory;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.ScatteringByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * A direct buffer on one block. It is never recycled, so a stale reference stays released.
 *
 * <p>A slice checks only its own bounds before it reaches into its parent. Two rules keep it from
 * another buffer's bytes: the block never gets smaller, whatever the capacity does, and the release
 * leaves an address at which every access throws.
 */
final class TarnByteBuf extends BulkByteBuf {
  private static final int STREAM_STEP = 8192;

  private final Origin origin;
  private int capacity;
  private @Nullable ByteBuffer internalView;

  TarnByteBuf(Origin origin, long address, int capacity, int maxCapacity) {
    super(address, maxCapacity);
    this.origin = origin;
    this.capacity = capacity;
  }

  /** Runs the class's initializers now. The first buffer may be made deep in a call stack. */
  static void initialize() {}

  @Override
  void deallocate() {
    origin.free(giveUpBlock());
  }

  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    checkNewCapacity(newCapacity);
    if (newCapacity > capacity) {
      address = origin.raw().grow(address, newCapacity, capacity);
      internalView = null;
    }
    capacity = newCapacity;
    trimIndicesToCapacity(newCapacity);
    return this;
  }

  @Override
  public int maxFastWritableBytes() {
    long room = address < 0 ? capacity : origin.raw().blockSize(address);
    return (int) Math.min(room, maxCapacity()) - writerIndex();
  }

  @Override
  public ByteBuf slice(int index, int length) {
    ensureAccessible();
    return new TarnSlice(this, index, length);
  }

  @Override
  public ByteBuf copy(int index, int length) {
    checkIndex(index, length);
    return alloc().directBuffer(length, maxCapacity()).writeBytes(this, index, length);
  }

  /**
   * Only Tarn's memory is copied by address, since only Tarn's is sure to stay mapped. The other
   * side is then one of ours, or a slice, duplicate or wrapper of one.
   */
  private static boolean isTarn(ByteBuf buffer) {
    ByteBuf each = buffer;
    while (each != null && !(each instanceof TarnByteBuf)) {
      each = each.unwrap();
    }
    return each != null && buffer.hasMemoryAddress();
  }

  @Override
  public ByteBuf getBytes(int index, ByteBuf dst, int dstIndex, int length) {
    checkDstIndex(index, length, dstIndex, dst.capacity());
    if (isTarn(dst) && !dst.isReadOnly()) {
      Memory.copy(address + index, dst.memoryAddress() + dstIndex, length);
    } else if (dst.hasArray()) {
      getBytes(index, dst.array(), dst.arrayOffset() + dstIndex, length);
    } else {
      dst.setBytes(dstIndex, view(index, length));
    }
    return this;
  }

  @Override
  public ByteBuf setBytes(int index, ByteBuf src, int srcIndex, int length) {
    checkSrcIndex(index, length, srcIndex, src.capacity());
    if (isTarn(src)) {
      Memory.copy(src.memoryAddress() + srcIndex, address + index, length);
    } else if (src.hasArray()) {
      setBytes(index, src.array(), src.arrayOffset() + srcIndex, length);
    } else {
      src.getBytes(srcIndex, view(index, length));
    }
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, byte[] dst, int dstIndex, int length) {
    checkDstIndex(index, length, dstIndex, dst.length);
    Memory.copy(address + index, dst, dstIndex, length);
    return this;
  }

  @Override
  public ByteBuf setBytes(int index, byte[] src, int srcIndex, int length) {
    checkSrcIndex(index, length, srcIndex, src.length);
    Memory.copy(src, srcIndex, address + index, length);
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, ByteBuffer dst) {
    checkIndex(index, dst.remaining());
    if (dst.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    Memory.copy(address + index, MemorySegment.ofBuffer(dst));
    dst.position(dst.limit());
    return this;
  }

  @Override
  public ByteBuf setBytes(int index, ByteBuffer src) {
    checkIndex(index, src.remaining());
    Memory.copy(MemorySegment.ofBuffer(src), address + index);
    src.position(src.limit());
    return this;
  }

  @Override
  public ByteBuf getBytes(int index, OutputStream out, int length) throws IOException {
    checkIndex(index, length);
    byte[] step = new byte[Math.min(length, STREAM_STEP)];
    for (int done = 0; done < length; ) {
      int count = Math.min(step.length, length - done);
      getBytes(index + done, step, 0, count);
      out.write(step, 0, count);
      done += count;
    }
    return this;
  }

  @Override
  public int setBytes(int index, InputStream in, int length) throws IOException {
    checkIndex(index, length);
    byte[] bytes = new byte[length];
    int count = in.read(bytes, 0, length);
    if (count > 0) {
      setBytes(index, bytes, 0, count);
    }
    return count;
  }

  @Override
  public int getBytes(int index, GatheringByteChannel out, int length) throws IOException {
    return out.write(nioBuffer(index, length));
  }

  @Override
  public int getBytes(int index, FileChannel out, long position, int length) throws IOException {
    return out.write(nioBuffer(index, length), position);
  }

  @Override
  public int setBytes(int index, ScatteringByteChannel in, int length) throws IOException {
    try {
      return in.read(internalNioBuffer(index, length));
    } catch (ClosedChannelException _) {
      return -1;
    }
  }

  @Override
  public int setBytes(int index, FileChannel in, long position, int length) throws IOException {
    try {
      return in.read(internalNioBuffer(index, length), position);
    } catch (ClosedChannelException _) {
      return -1;
    }
  }

  /** It has global scope, so any thread and any kind of channel takes it. */
  private ByteBuffer view(int index, int length) {
    return ALL.asSlice(address + index, length).asByteBuffer();
  }

  @Override
  public ByteBuffer nioBuffer(int index, int length) {
    checkIndex(index, length);
    return view(index, length);
  }

  @Override
  public ByteBuffer[] nioBuffers(int index, int length) {
    return new ByteBuffer[] {nioBuffer(index, length)};
  }

  @Override
  public ByteBuffer internalNioBuffer(int index, int length) {
    checkIndex(index, length);
    ByteBuffer view = internalView;
    if (view == null) {
      view = view(0, capacity);
      internalView = view;
    }
    return view.limit(index + length).position(index);
  }

  @Override
  public int nioBufferCount() {
    return 1;
  }

  @Override
  public long memoryAddress() {
    ensureAccessible();
    return address;
  }

  @Override
  public boolean hasMemoryAddress() {
    return true;
  }

  @Override
  public boolean isContiguous() {
    return true;
  }

  @Override
  public boolean isDirect() {
    return true;
  }

  @Override
  public boolean hasArray() {
    return false;
  }

  @Override
  public byte[] array() {
    throw new UnsupportedOperationException("A direct buffer has no array");
  }

  @Override
  public int arrayOffset() {
    throw new UnsupportedOperationException("A direct buffer has no array");
  }

  @Override
  public ByteBufAllocator alloc() {
    return origin.allocator();
  }

  @Override
  @SuppressWarnings("deprecation") // abstract in ByteBuf
  public ByteOrder order() {
    return ByteOrder.BIG_ENDIAN;
  }

  @Override
  public @Nullable ByteBuf unwrap() {
    return null;
  }
}
