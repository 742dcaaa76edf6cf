package dev.tarn.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.bench.harness.Allocators;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.util.ByteProcessor;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.BenchmarkParams;

/** One operation goes over a whole ByteBuf of {@code size} bytes. */
@State(Scope.Thread)
public class AccessBench {
  static final List<String> OPERATIONS =
      List.of(
          "bytes",
          "shorts",
          "mediums",
          "ints",
          "longs",
          "writeAndRead",
          "copyArray",
          "copyBuffer",
          "copyNio",
          "indexOf",
          "forEachByte",
          "setZero",
          "writeUtf8",
          "charSequence",
          "slice",
          "composite");

  @Param("tarn")
  public String contender;

  @Param("1024")
  public int size;

  /** Whether three other classes of buffer go through the same code first, as in a real server. */
  @Param("false")
  public boolean crowded;

  private ByteBuf buffer;
  private ByteBuf other;
  private ByteBuf composite;
  private ByteBuffer nio;
  private byte[] array;
  private String text;

  @Setup
  public void setUp(BenchmarkParams params) throws ReflectiveOperationException {
    ByteBufAllocator allocator = Allocators.named(contender);
    array = new byte[size];
    Arrays.fill(array, (byte) 'a');
    text = new String(array, UTF_8);
    nio = ByteBuffer.allocateDirect(size);
    fill(allocator, capacity -> untracked(allocator, capacity));
    if (crowded) {
      String name = params.getBenchmark();
      rehearse(AccessBench.class.getMethod(name.substring(name.lastIndexOf('.') + 1)), allocator);
    }
  }

  /** Runs the operation on each class of buffer in turn, and ends on the contender's. */
  private void rehearse(Method operation, ByteBufAllocator allocator)
      throws ReflectiveOperationException {
    List<IntFunction<ByteBuf>> crowd =
        List.of(
            Unpooled::buffer,
            Unpooled::directBuffer,
            PooledByteBufAllocator.DEFAULT::heapBuffer,
            capacity -> untracked(allocator, capacity));
    for (int round = 0; round < 100 * crowd.size(); round++) {
      List.of(buffer, other, composite).forEach(ByteBuf::release);
      fill(allocator, crowd.get(round % crowd.size()));
      for (int i = 0; i < 50; i++) {
        operation.invoke(this);
      }
    }
  }

  /** Netty wraps one buffer in 128 to detect leaks, which would make a row a lottery. */
  private static ByteBuf untracked(ByteBufAllocator allocator, int capacity) {
    ByteBuf buffer = allocator.directBuffer(capacity);
    if (buffer.unwrap() == null) {
      return buffer;
    }
    buffer.release();
    return untracked(allocator, capacity);
  }

  private void fill(ByteBufAllocator allocator, IntFunction<ByteBuf> source) {
    IntFunction<ByteBuf> filled = length -> source.apply(3 * size).writeBytes(array, 0, length);
    buffer = filled.apply(size);
    other = filled.apply(size);
    composite =
        new CompositeByteBuf(allocator, true, 16, filled.apply(size / 2), filled.apply(size / 2));
  }

  // Each width has its own loops, since a shared one would hide the call from the JIT.

  @Benchmark
  public long bytes() {
    for (int i = 0; i < size; i++) {
      buffer.setByte(i, i);
    }
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += buffer.getByte(i);
    }
    return sum;
  }

  @Benchmark
  public long shorts() {
    for (int i = 0; i < size; i += Short.BYTES) {
      buffer.setShort(i, i);
    }
    long sum = 0;
    for (int i = 0; i < size; i += Short.BYTES) {
      sum += buffer.getShort(i);
    }
    return sum;
  }

  @Benchmark
  public long mediums() {
    for (int i = 0; i < size; i += 3) {
      buffer.setMedium(i, i);
    }
    long sum = 0;
    for (int i = 0; i < size; i += 3) {
      sum += buffer.getMedium(i);
    }
    return sum;
  }

  @Benchmark
  public long ints() {
    for (int i = 0; i < size; i += Integer.BYTES) {
      buffer.setInt(i, i);
    }
    long sum = 0;
    for (int i = 0; i < size; i += Integer.BYTES) {
      sum += buffer.getInt(i);
    }
    return sum;
  }

  @Benchmark
  public long longs() {
    for (int i = 0; i < size; i += Long.BYTES) {
      buffer.setLong(i, i);
    }
    return sumOfLongs(buffer);
  }

  private long sumOfLongs(ByteBuf source) {
    long sum = 0;
    for (int i = 0; i < size; i += Long.BYTES) {
      sum += source.getLong(i);
    }
    return sum;
  }

  @Benchmark
  public long writeAndRead() {
    buffer.clear();
    for (int i = 0; i < size; i += Integer.BYTES) {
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
    return buffer.setBytes(0, other, 0, size);
  }

  @Benchmark
  public ByteBuf copyNio() {
    return buffer.setBytes(0, nio.clear()).getBytes(0, nio.clear());
  }

  @Benchmark
  public int indexOf() {
    return buffer.indexOf(0, size, (byte) '\n');
  }

  @Benchmark
  public int forEachByte() {
    return buffer.forEachByte(ByteProcessor.FIND_LF);
  }

  @Benchmark
  public ByteBuf setZero() {
    return buffer.setZero(0, size);
  }

  @Benchmark
  public String writeUtf8() {
    ByteBufUtil.writeUtf8(buffer.clear(), text);
    return buffer.toString(UTF_8);
  }

  @Benchmark
  public CharSequence charSequence() {
    int length = buffer.clear().writeCharSequence(text, UTF_8);
    return buffer.readCharSequence(length, UTF_8);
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
}
