package dev.tarn.netty;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.inParallel;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.IllegalReferenceCountException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Growing and shrinking: at the limit, near 2 GiB, and in races. */
class ResizeTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void racingResizesAndReleasesFreeEachBlockOnce(boolean releases) throws Exception {
    for (int round = 0; round < 20; round++) {
      List<ByteBuf> buffers = Stream.generate(() -> allocator.directBuffer(64)).limit(500).toList();
      var start = new CyclicBarrier(3);
      int seed = 3 * round;
      inParallel(
          3,
          thread -> {
            var random = new Random(seed + thread);
            start.await();
            for (ByteBuf buffer : buffers) {
              try {
                if (releases && thread == 0) {
                  buffer.capacity(random.nextInt(9000)).release();
                } else {
                  buffer.capacity(random.nextInt(100_000)).ensureWritable(random.nextInt(100_000));
                }
              } catch (IllegalReferenceCountException _) {
                assertThat(buffer.refCnt()).isZero();
              }
            }
          });
      for (ByteBuf buffer : releases ? List.<ByteBuf>of() : buffers) {
        assertThat(heap.owned().blockSize(buffer.memoryAddress()))
            .isGreaterThanOrEqualTo(buffer.capacity());
        buffer.release();
      }
      heap.assertNoLiveBlocks();
    }
  }

  @Test
  void idleBuffersThatShrankLeaveTheLimitToOthers() {
    try (NativeHeap small = NativeHeap.builder().limit(16 * MIB).build()) {
      var source = new TarnByteBufAllocator(small);
      List<ByteBuf> idle = new ArrayList<>();
      for (int i = 0; i < 16; i++) {
        idle.add(source.directBuffer(1024).writeInt(i).writeZero(7 << 20).capacity(1024));
      }
      assertThat(small.stats().liveBytes()).isLessThanOrEqualTo(16 * 64 * 1024);
      for (int i = 0; i < 16; i++) {
        assertThat(idle.get(i).capacity(7 << 20).getInt(0)).isEqualTo(i);
        idle.get(i).release();
      }
      small.assertNoLiveBlocks();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 5000, 40_000, 3 << 20})
  void anOldSliceOfAShrunkBufferStaysHarmless(int regrown) {
    int size = 2 << 20;
    ByteBuf parent = allocator.directBuffer(size);
    ByteBuf slice = parent.slice(0, size);
    parent.capacity(8).capacity(regrown);
    List<ByteBuf> others =
        Stream.of(16, 5000, 40_000, 1 << 20)
            .map(each -> allocator.directBuffer(each).writeZero(each))
            .toList();
    for (int index = 0; index < size; index += Long.BYTES) {
      slice.setLong(index, -1);
    }
    parent.release();
    for (ByteBuf other : others) {
      assertThat(ByteBufUtil.getBytes(other)).isEqualTo(new byte[other.capacity()]);
      other.release();
    }
  }

  @Test
  void roundingUpIsOnlyAWish() {
    try (NativeHeap small = NativeHeap.builder().limit(3 * MIB).build()) {
      ByteBuf buffer = new TarnByteBufAllocator(small).directBuffer();
      while (buffer.writerIndex() < 2_700_000) { // Netty would round to 4 MiB
        buffer.writeLong(buffer.writerIndex()).writeBytes(new byte[992]);
      }
      assertThat(buffer.getLong(2_600_000)).isEqualTo(2_600_000);
      assertThat(small.stats().failures()).isZero();
      buffer.release();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"writeUtf8", "writeAscii", "UTF-16", "duplicate", "new buffer"})
  void roundingUpIsOnlyAWishWhereNettyDoesIt(String way) {
    try (NativeHeap small = NativeHeap.builder().limit(3 * MIB).build()) {
      var source = new TarnByteBufAllocator(small);
      ByteBuf buffer =
          source.directBuffer(
              way.equals("new buffer") ? source.calculateNewCapacity(2_700_000, 1 << 30) : 256);
      ByteBuf target = way.equals("duplicate") ? buffer.duplicate() : buffer;
      String text = "x".repeat(500);
      while (target.writerIndex() < 2_690_000) {
        switch (way) {
          case "writeUtf8" -> ByteBufUtil.writeUtf8(target, text);
          case "writeAscii" -> ByteBufUtil.writeAscii(target, text);
          default -> target.writeCharSequence(text, UTF_16LE);
        }
      }
      assertThat(target.getByte(2_600_000)).isEqualTo((byte) 'x');
      assertThat(small.stats().failures()).isZero();
      buffer.release();
    }
  }

  @Test
  void aHeapBufferGrowsGeometricallyWhileDirectMemoryIsFull() {
    try (NativeHeap small = NativeHeap.builder().limit(3 * MIB).build()) {
      var source = new TarnByteBufAllocator(small);
      ByteBuf full = source.directBuffer(2_900_000);
      ByteBuf buffer = source.heapBuffer();
      Set<byte[]> arrays = Collections.newSetFromMap(new IdentityHashMap<>());
      while (buffer.writerIndex() < 2_000_000) {
        arrays.add(buffer.writeZero(1000).array());
      }
      assertThat(arrays.size()).isLessThan(64);
      buffer.release();
      full.release();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1900 << 20, Integer.MAX_VALUE})
  void aBufferNearTwoGibibytesHasViews(int size) {
    try (NativeHeap large = NativeHeap.builder().limit("3g").build()) {
      ByteBuf buffer = new TarnByteBufAllocator(large).directBuffer().ensureWritable(size);
      int last = buffer.capacity() - Long.BYTES;
      assertThat(buffer.setLong(last, 7).internalNioBuffer(last, 8).getLong()).isEqualTo(7);
      assertThat(buffer.nioBuffer(8, last - 8).remaining()).isEqualTo(last - 8);
      buffer.release();
    }
  }
}
