package dev.tarn.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import io.netty.util.ByteProcessor;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One operation goes over a whole ByteBuf of {@code live} bytes, all of them letters. */
@State(Scope.Thread)
public class AccessBench {
  @Param("tarn")
  public String contender;

  @Param("1024")
  public int live;

  private ByteBufAllocator allocator;
  private ByteBuf buffer;
  private ByteBuf other;
  private CompositeByteBuf composite;
  private byte[] array;
  private String text;

  @Setup
  public void setUp() {
    allocator = Allocators.named(contender);
    array = new byte[live];
    Arrays.fill(array, (byte) 'a');
    text = new String(array, UTF_8);
    buffer = filled();
    other = filled();
    composite = allocator.compositeBuffer().addComponents(true, filled(), filled());
  }

  private ByteBuf filled() {
    return allocator.directBuffer(3 * live).writeBytes(array);
  }

  @Benchmark
  public long getByte() {
    long sum = 0;
    for (int i = 0; i < live; i++) {
      sum += buffer.getByte(i);
    }
    return sum;
  }

  @Benchmark
  public long getLong() {
    return sumOfLongs(buffer);
  }

  private long sumOfLongs(ByteBuf source) {
    long sum = 0;
    for (int i = 0; i < live; i += Long.BYTES) {
      sum += source.getLong(i);
    }
    return sum;
  }

  @Benchmark
  public void setShort() {
    for (int i = 0; i < live; i += Short.BYTES) {
      buffer.setShort(i, i);
    }
  }

  @Benchmark
  public long writeAndReadInt() {
    buffer.clear();
    for (int i = 0; i < live; i += Integer.BYTES) {
      buffer.writeInt(i);
    }
    long sum = 0;
    while (buffer.isReadable()) {
      sum += buffer.readInt();
    }
    return sum;
  }

  @Benchmark
  public byte[] copyArray() {
    buffer.setBytes(0, array).getBytes(0, array);
    return array;
  }

  @Benchmark
  public ByteBuf copyBuffer() {
    return buffer.setBytes(0, other, 0, live);
  }

  @Benchmark
  public int indexOf() {
    return buffer.indexOf(0, live, (byte) '\n');
  }

  @Benchmark
  public int forEachByte() {
    return buffer.forEachByte(ByteProcessor.FIND_LF);
  }

  @Benchmark
  public ByteBuf setZero() {
    return buffer.setZero(0, live);
  }

  @Benchmark
  public String utf8() {
    ByteBufUtil.writeUtf8(buffer.clear(), text);
    return buffer.toString(UTF_8);
  }

  @Benchmark
  public long slice() {
    ByteBuf slice = buffer.retainedSlice();
    long sum = sumOfLongs(slice);
    slice.release();
    return sum;
  }

  @Benchmark
  public long composite() {
    return sumOfLongs(composite);
  }

  /** As a transport does for each read: a new buffer, and its view. */
  @Benchmark
  public ByteBuffer nioView() {
    ByteBuf fresh = allocator.directBuffer(live);
    ByteBuffer view = fresh.internalNioBuffer(0, live);
    fresh.release();
    return view;
  }
}
