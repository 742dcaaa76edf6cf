package dev.tarn.netty;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.Buffer;
import dev.tarn.HeapExhaustedError;
import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import dev.tarn.testing.Threads;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.util.IllegalReferenceCountException;
import java.nio.ByteBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TarnByteBufTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  /** A leak sample would come in a wrapper of Netty's, at random. */
  TarnByteBufTest() {
    super(NativeHeap.builder().leakTracking(LeakTracking.OFF));
  }

  private static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }

  @Test
  void buffersAreWhatNettysTransportsExpect() {
    ByteBuf buffer = allocator.buffer(0);
    assertThat(
            List.of(
                allocator.isDirectBufferPooled(),
                buffer.isDirect(),
                buffer.isContiguous(),
                buffer.hasMemoryAddress()))
        .containsOnly(true);
    assertThat(buffer.memoryAddress()).isPositive();
    assertThat(buffer.unwrap()).isNull();
    assertThat(buffer.alloc()).isSameAs(allocator);
    assertThat(buffer.writeLong(7).readLong()).isEqualTo(7);
    buffer.release();
  }

  @Test
  void growthIntoTheSlackCopiesNothing() {
    ByteBuf buffer = allocator.directBuffer(16_639);
    long address = buffer.memoryAddress();
    assertThat(buffer.capacity()).isEqualTo(16_639);
    assertThat(buffer.maxFastWritableBytes()).isEqualTo(16_896);
    assertThat(allocator.pinnedDirectMemory()).isEqualTo(16_896);
    assertThat(buffer.writeZero(16_896).memoryAddress()).isEqualTo(address);
    assertThat(buffer.internalNioBuffer(0, 16_896).remaining()).isEqualTo(16_896);
    buffer.release();
  }

  @Test
  void twoBuffersGrowingSideBySideCopyALinearAmount() {
    List<ByteBuf> buffers = List.of(allocator.directBuffer(), allocator.directBuffer());
    while (buffers.getLast().writerIndex() < 400 * MIB) {
      buffers.forEach(
          each -> each.ensureWritable(1 << 20).writerIndex(each.writerIndex() + (1 << 20)));
    }
    assertThat(heap.stats().allocatedBytes()).isLessThan(12 * 800 * MIB);
    buffers.forEach(ByteBuf::release);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 100_000})
  void aFailedGrowthLeavesTheBufferWhole(int size) {
    try (NativeHeap small = NativeHeap.builder().limit(4 * MIB).build();
        Buffer _ = small.allocate(2 * MIB)) {
      ByteBuf buffer =
          new TarnByteBufAllocator(small).directBuffer(1).writeBytes(randomBytes(size));
      int capacity = buffer.capacity();
      assertThatThrownBy(() -> buffer.ensureWritable(2 << 20))
          .isInstanceOf(HeapExhaustedError.class);
      assertThat(buffer.capacity()).isEqualTo(capacity);
      assertThat(ByteBufUtil.getBytes(buffer.capacity(1 << 20))).isEqualTo(randomBytes(size));
      buffer.release();
      assertThat(small.stats().liveBlocks()).isOne();
    }
  }

  @Test
  void aSliceOfAShrunkOrReleasedParentReachesNoOtherBuffer() {
    ByteBuf parent = allocator.directBuffer(4096);
    ByteBuf slice = parent.slice(0, 4096);
    parent.capacity(16);
    List<ByteBuf> others =
        Stream.of(16, 16, 4096, 4096)
            .map(size -> allocator.directBuffer(size).writeZero(size))
            .toList();
    IntStream.range(0, 4096).forEach(index -> slice.setByte(index, -1));
    parent.release();
    ByteBuf successor = allocator.directBuffer(4096).writeZero(4096);
    assertThatThrownBy(() -> slice.setLong(0, -1))
        .isInstanceOf(IllegalReferenceCountException.class);
    assertThatThrownBy(parent::release).isInstanceOf(IllegalReferenceCountException.class);
    assertThatThrownBy(parent::retain).isInstanceOf(IllegalReferenceCountException.class);
    for (ByteBuf other : Stream.concat(others.stream(), Stream.of(successor)).toList()) {
      assertThat(ByteBufUtil.getBytes(other)).containsOnly(0);
      other.release();
    }
  }

  @Test
  void countsSurviveRacesAndRefuseOverflow() throws Exception {
    List<ByteBuf> buffers =
        Stream.generate(() -> allocator.directBuffer(8).retain(3)).limit(20_000).toList();
    var lastReleases = new AtomicInteger();
    inParallel(
        4, _ -> buffers.forEach(each -> lastReleases.addAndGet(each.retain().release(2) ? 1 : 0)));
    assertThat(lastReleases).hasValue(buffers.size());

    ByteBuf full = allocator.directBuffer(8).retain(Integer.MAX_VALUE - 1);
    assertThatThrownBy(full::retain).isInstanceOf(IllegalReferenceCountException.class);
    assertThatIllegalArgumentException().isThrownBy(() -> full.release(0));
    assertThat(full.release(Integer.MAX_VALUE)).isTrue();
  }

  @Test
  void copiesWorkWithEveryKindOfBufferButAReadOnlyTarget() {
    byte[] bytes = randomBytes(100);
    ByteBuf own = allocator.directBuffer().writeBytes(bytes);
    CompositeByteBuf composite =
        allocator
            .compositeBuffer()
            .addComponents(
                allocator.directBuffer().writeZero(50), Unpooled.wrappedBuffer(new byte[60]));
    for (ByteBuf other :
        List.of(
            allocator.heapBuffer(110),
            allocator.directBuffer(120).slice(10, 110),
            PooledByteBufAllocator.DEFAULT.directBuffer(110),
            composite)) {
      own.getBytes(0, other, 10, 100);
      assertThat(ByteBufUtil.getBytes(other, 10, 100)).isEqualTo(bytes);
      own.setZero(0, 100).setBytes(0, other.asReadOnly(), 10, 100);
      assertThat(ByteBufUtil.getBytes(own)).isEqualTo(bytes);
      assertThatThrownBy(() -> own.getBytes(0, other.asReadOnly(), 0, 8))
          .isInstanceOf(ReadOnlyBufferException.class);
      other.release();
    }
    own.release();
  }

  @Test // scenario 15
  void nioViewsWorkWithTheJdkFromAnyThread(@TempDir Path directory) throws Exception {
    byte[] bytes = randomBytes(5000);
    ByteBuf source = allocator.directBuffer().writeBytes(bytes);
    ByteBuf middle = allocator.directBuffer(6000);
    ByteBuf target = allocator.directBuffer(5000).writerIndex(5000);
    ByteBuffer input = source.nioBuffer();
    ByteBuffer between = middle.nioBuffer(0, 6000);
    ByteBuffer output = target.nioBuffer();
    List<Threads.Task> roundTrips =
        List.of(
            _ -> {
              try (var deflater = new Deflater();
                  var inflater = new Inflater()) {
                deflater.setInput(input);
                deflater.finish();
                deflater.deflate(between);
                inflater.setInput(between.flip());
                inflater.inflate(output);
              }
            },
            _ -> {
              var key = new SecretKeySpec(new byte[16], "AES");
              Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
              cipher.init(Cipher.ENCRYPT_MODE, key);
              cipher.doFinal(input, between);
              cipher.init(Cipher.DECRYPT_MODE, key, cipher.getParameters());
              cipher.doFinal(between.flip(), output);
            },
            _ -> {
              Path file = Files.createFile(directory.resolve("blocking"));
              try (var channel =
                  FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                channel.write(input);
                channel.read(output, 0);
              }
            },
            _ -> {
              Path file = Files.createFile(directory.resolve("asynchronous"));
              try (var channel =
                  AsynchronousFileChannel.open(
                      file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
                channel.write(input, 0).get();
                channel.read(output, 0).get();
              }
            });
    var expected = new CRC32();
    expected.update(bytes);
    for (Threads.Task roundTrip : roundTrips) {
      target.setZero(0, 5000);
      List.of(input, between, output).forEach(ByteBuffer::clear);
      inParallel(1, roundTrip);
      onAnotherThread(
          () -> {
            var actual = new CRC32();
            actual.update(output.flip());
            assertThat(actual.getValue()).isEqualTo(expected.getValue());
          });
    }
    List.of(source, middle, target).forEach(ByteBuf::release);
  }
}
