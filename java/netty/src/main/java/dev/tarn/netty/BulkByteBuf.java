package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.spi.Memory;
import io.netty.buffer.ByteBuf;
import io.netty.util.ByteProcessor;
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
import java.nio.charset.Charset;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Copies, clears, searches and views ranges at an address, for buffers and slices alike. */
abstract sealed class BulkByteBuf extends PrimitiveByteBuf permits TarnByteBuf, TarnSlice {
  private static final int OUTPUT_STEP = 8192;

  /** Callers tend to count on a whole read, so it is as large as a small Java heap takes easily. */
  private static final int INPUT_STEP = 256 * 1024;

  /** For shorter text, a loop is faster than an array and a copy. */
  private static final int MIN_ENCODED = 16;

  /** Bounds the array, which is garbage. */
  private static final int MAX_ENCODED = 64 * 1024;

  BulkByteBuf(int maxCapacity) {
    super(maxCapacity);
  }

  /** The address of a range, which it checks. */
  final long range(int index, int length) {
    return within(index, length) + memoryAddress();
  }

  @Override
  public final ByteBuf copy(int index, int length) {
    range(index, length);
    return alloc().directBuffer(length, maxCapacity()).writeBytes(this, index, length);
  }

  // Only Tarn's memory is copied by address, since only Tarn's is sure to stay mapped.

  @Override
  public final ByteBuf getBytes(int index, ByteBuf dst, int dstIndex, int length) {
    long from = range(index, length);
    if (dst instanceof BulkByteBuf ours) {
      Memory.copy(from, ours.range(dstIndex, length), length);
      return this;
    }
    Objects.checkFromIndexSize(dstIndex, length, dst.capacity());
    if (dst.hasArray()) {
      Memory.copy(from, dst.array(), dst.arrayOffset() + dstIndex, length);
    } else {
      dst.setBytes(dstIndex, Memory.view(from, length));
    }
    return this;
  }

  @Override
  public final ByteBuf setBytes(int index, ByteBuf src, int srcIndex, int length) {
    long to = range(index, length);
    if (src instanceof BulkByteBuf ours) {
      Memory.copy(ours.range(srcIndex, length), to, length);
      return this;
    }
    Objects.checkFromIndexSize(srcIndex, length, src.capacity());
    if (src.hasArray()) {
      Memory.copy(src.array(), src.arrayOffset() + srcIndex, to, length);
    } else {
      src.getBytes(srcIndex, this, index, length); // the one way that a ReplayingDecoder's allows
    }
    return this;
  }

  @Override
  public final ByteBuf getBytes(int index, byte[] dst, int dstIndex, int length) {
    long from = range(index, length);
    Memory.copy(from, dst, Objects.checkFromIndexSize(dstIndex, length, dst.length), length);
    return this;
  }

  @Override
  public final ByteBuf setBytes(int index, byte[] src, int srcIndex, int length) {
    long to = range(index, length);
    Memory.copy(src, Objects.checkFromIndexSize(srcIndex, length, src.length), to, length);
    return this;
  }

  @Override
  public final ByteBuf getBytes(int index, ByteBuffer dst) {
    MemorySegment target = MemorySegment.ofBuffer(dst);
    long from = range(index, (int) target.byteSize());
    if (dst.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    Memory.copy(from, target);
    dst.position(dst.limit());
    return this;
  }

  @Override
  public final ByteBuf setBytes(int index, ByteBuffer src) {
    MemorySegment source = MemorySegment.ofBuffer(src);
    Memory.copy(source, range(index, (int) source.byteSize()));
    src.position(src.limit());
    return this;
  }

  @Override
  public final ByteBuf getBytes(int index, OutputStream out, int length) throws IOException {
    range(index, length);
    byte[] step = new byte[Math.min(length, OUTPUT_STEP)];
    for (int done = 0; done < length; ) {
      int count = Math.min(step.length, length - done);
      getBytes(index + done, step, 0, count);
      out.write(step, 0, count);
      done += count;
    }
    return this;
  }

  /** It blocks as one read would: after a full step it goes on only while more is available. */
  @Override
  public final int setBytes(int index, InputStream in, int length) throws IOException {
    range(index, length);
    byte[] step = new byte[Math.min(length, INPUT_STEP)];
    int done = 0;
    int count;
    do {
      count = in.read(step, 0, Math.min(step.length, length - done));
      if (count <= 0) {
        return done > 0 ? done : count;
      }
      setBytes(index + done, step, 0, count);
      done += count;
    } while (count == step.length && done < length && in.available() > 0);
    return done;
  }

  @Override
  public final int getBytes(int index, GatheringByteChannel out, int length) throws IOException {
    return out.write(nioBuffer(index, length));
  }

  @Override
  public final int getBytes(int index, FileChannel out, long position, int length)
      throws IOException {
    return out.write(nioBuffer(index, length), position);
  }

  @Override
  public final int setBytes(int index, ScatteringByteChannel in, int length) throws IOException {
    try {
      return in.read(internalNioBuffer(index, length));
    } catch (ClosedChannelException _) {
      return -1;
    }
  }

  @Override
  public final int setBytes(int index, FileChannel in, long position, int length)
      throws IOException {
    try {
      return in.read(internalNioBuffer(index, length), position);
    } catch (ClosedChannelException _) {
      return -1;
    }
  }

  @Override
  public final ByteBuffer nioBuffer(int index, int length) {
    return Memory.view(range(index, length), length);
  }

  @Override
  public final ByteBuffer[] nioBuffers(int index, int length) {
    return new ByteBuffer[] {nioBuffer(index, length)};
  }

  @Override
  public final int nioBufferCount() {
    return 1;
  }

  @Override
  public final ByteBuf setZero(int index, int length) {
    if (length != 0) {
      Memory.zero(range(index, length), length);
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

  @Override
  public final int indexOf(int fromIndex, int toIndex, byte value) {
    if (fromIndex < 0 || fromIndex >= toIndex || capacity() == 0) {
      return super.indexOf(fromIndex, toIndex, value);
    }
    long from = range(fromIndex, toIndex - fromIndex);
    long found = Memory.find(from, toIndex - fromIndex, value);
    return found != 0 ? fromIndex + (int) (found - from) : -1;
  }

  @Override
  public final int forEachByte(ByteProcessor processor) {
    return forEachByte(readerIndex(), readableBytes(), processor);
  }

  /** Among other classes of buffer, Netty's loop would make a virtual call for each byte. */
  @Override
  public final int forEachByte(int index, int length, ByteProcessor processor) {
    range(index, length);
    try {
      for (int each = index, end = index + length; each < end; each++) {
        if (!processor.process(_getByte(each))) {
          return each;
        }
      }
      return -1;
    } catch (Exception e) {
      throw Sneaky.<RuntimeException>rethrow(e); // as Netty lets a processor's through
    }
  }

  @Override
  public final int setCharSequence(int index, CharSequence text, Charset charset) {
    byte[] bytes = encodeLatin1(text, charset);
    if (bytes != null) {
      setBytes(index, bytes);
      return bytes.length;
    }
    int length = encodeInPlace(index, text, charset);
    return length >= 0 ? length : super.setCharSequence(index, text, charset);
  }

  @Override
  public final int writeCharSequence(CharSequence text, Charset charset) {
    byte[] bytes = encodeLatin1(text, charset);
    if (bytes != null) {
      writeBytes(bytes);
      return bytes.length;
    }
    int length = encodeInPlace(writerIndex(), text, charset);
    if (length < 0) {
      return super.writeCharSequence(text, charset);
    }
    writerIndex(writerIndex() + length);
    return length;
  }

  /** Returns UTF-8 for text that the JDK encodes fastest, or null. */
  private static byte @Nullable [] encodeLatin1(CharSequence text, Charset charset) {
    boolean suits = text.length() >= MIN_ENCODED && text.length() <= MAX_ENCODED;
    return suits && text instanceof String string && charset.equals(UTF_8) && Utf8.isLatin1(string)
        ? string.getBytes(UTF_8)
        : null;
  }

  /** Returns the bytes written, or -1 to leave growth, errors and broken surrogates to Netty. */
  private int encodeInPlace(int index, CharSequence text, Charset charset) {
    long most = (long) text.length() * Utf8.MAX_BYTES_PER_CHAR;
    return text instanceof String string && charset.equals(UTF_8) && most <= capacity() - index
        ? Utf8.write(string, range(index, (int) most))
        : -1;
  }

  @Override
  public final boolean hasMemoryAddress() {
    return true;
  }

  @Override
  public final boolean isContiguous() {
    return true;
  }

  @Override
  public final boolean isDirect() {
    return true;
  }

  @Override
  public final boolean hasArray() {
    return false;
  }

  @Override
  public final byte[] array() {
    throw new UnsupportedOperationException("A direct buffer has no array");
  }

  @Override
  public final int arrayOffset() {
    throw new UnsupportedOperationException("A direct buffer has no array");
  }

  @Override
  @SuppressWarnings("deprecation") // abstract in ByteBuf
  public final ByteOrder order() {
    return ByteOrder.BIG_ENDIAN;
  }

  @Override
  public final ByteBuf touch() {
    return this;
  }
}
