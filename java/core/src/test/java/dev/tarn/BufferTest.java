package dev.tarn;

import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.onAnotherThread;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.WithHeap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufferTest extends WithHeap {
  @Test
  void everyPrimitiveComesBackFromAnUnalignedOffset() {
    try (Buffer buffer = heap.allocate(31)) {
      buffer.setByte(0, (byte) -2);
      buffer.setChar(1, '\uffee');
      buffer.setShort(3, (short) -3);
      buffer.setInt(5, -4);
      buffer.setLong(9, Long.MIN_VALUE + 5);
      buffer.setFloat(17, 6.5f);
      buffer.setDouble(21, -7.25);
      buffer.setBoolean(29, true);
      assertThat(buffer.getByte(0)).isEqualTo((byte) -2);
      assertThat(buffer.getChar(1)).isEqualTo('\uffee');
      assertThat(buffer.getShort(3)).isEqualTo((short) -3);
      assertThat(buffer.getInt(5)).isEqualTo(-4);
      assertThat(buffer.getLong(9)).isEqualTo(Long.MIN_VALUE + 5);
      assertThat(buffer.getFloat(17)).isEqualTo(6.5f);
      assertThat(buffer.getDouble(21)).isEqualTo(-7.25);
      assertThat(buffer.getBoolean(29)).isTrue();
      assertThat(buffer.getBoolean(30)).isFalse();
    }
  }

  @Test
  void aByteBufferViewWorksOnAnyThread() throws Exception {
    Buffer buffer = heap.allocate(12);
    ByteBuffer view = buffer.asByteBuffer();
    assertThat(view.isDirect()).isTrue();
    assertThat(view.remaining()).isEqualTo(12);
    inParallel(1, _ -> view.put(11, (byte) 7));
    assertThat(buffer.getByte(11)).isEqualTo((byte) 7);
    buffer.close();
    assertThatIllegalStateException().isThrownBy(buffer::asByteBuffer);
  }

  @Test
  void aBufferTooLargeForAByteBufferSaysSo() {
    try (Buffer buffer = heap.allocate(Integer.MAX_VALUE)) {
      assertThatIllegalStateException()
          .isThrownBy(buffer::asByteBuffer)
          .withMessageContaining("too large");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 300, 900_000, 5_000_000})
  void itsAddressIsRefusedAsARawOne(int size) {
    try (Buffer buffer = heap.allocate(size)) {
      assertThatIllegalStateException()
          .isThrownBy(() -> heap.raw().free(buffer.address()))
          .withMessageContaining("belongs to a Buffer");
      assertThatIllegalStateException()
          .isThrownBy(() -> heap.raw().grow(buffer.address(), 9_000_000, 0));
      assertThat(heap.map().extents().stream().mapToInt(HeapMap.Extent::liveBlocks).sum()).isOne();
    }
  }

  /** The validator at the end finds a block that went back as another size. */
  @Test
  void blocksOfEverySizeAndAlignmentGoBackWhereTheyBelong() {
    var random = new SplittableRandom(1);
    for (int round = 0; round < 3000; round++) {
      long size = random.nextInt(1 << random.nextInt(21));
      long alignment = 1L << random.nextInt(round % 2 == 0 ? 7 : 22);
      try (Buffer buffer = heap.allocate(size, alignment);
          Buffer _ = heap.allocateUninitialized(size);
          Arena arena = heap.confinedArena()) {
        assertThat(buffer.address() % alignment).isZero();
        for (int segment = 0; segment < 6; segment++) {
          assertThat(arena.allocate(size, alignment).address() % alignment).isZero();
        }
      }
    }
  }

  @Test
  void bulkCopiesWorkInEveryDirectionAndMayOverlap() {
    try (Buffer buffer = heap.allocate(8)) {
      buffer.setBytes(0, new byte[] {9, 1, 2, 3}, 1, 3);
      buffer.setBytes(1, buffer, 0, 3);
      buffer.setBytes(4, MemorySegment.ofArray(new byte[] {4, 5}));
      buffer.fill(6, 2, (byte) 6);
      byte[] all = new byte[8];
      buffer.getBytes(0, MemorySegment.ofArray(all));
      assertThat(all).containsExactly(1, 1, 2, 3, 4, 5, 6, 6);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {-300_000, -1, 1, 300_000})
  void aLongCopyGoesInStepsAndMayStillOverlap(int shift) {
    byte[] expected = new byte[2_000_000];
    new SplittableRandom(shift).nextBytes(expected);
    try (Buffer buffer = heap.allocate(expected.length)) {
      buffer.setBytes(0, expected);
      buffer.setBytes(400_000 + shift, buffer, 400_000, 1_000_001);
      buffer.fill(5, 300_000, (byte) 9);
      System.arraycopy(expected, 400_000, expected, 400_000 + shift, 1_000_001);
      Arrays.fill(expected, 5, 300_005, (byte) 9);
      byte[] found = new byte[expected.length];
      assertThatIndexOutOfBoundsException()
          .isThrownBy(() -> buffer.getBytes(0, found, 1, found.length));
      assertThat(found).isEqualTo(new byte[found.length]);
      buffer.getBytes(0, found);
      assertThat(found).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-1, 3, 10, Long.MAX_VALUE, Long.MIN_VALUE})
  void anOffsetOutsideTheRequestedSizeIsRefused(long offset) {
    try (Buffer buffer = heap.allocate(10)) {
      assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.setLong(offset, 1));
      assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.getBytes(offset, new byte[8]));
      assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.fill(offset, 8, (byte) 1));
    }
  }

  @Test
  void sizeZeroWorks() {
    try (Buffer buffer = heap.allocate(0);
        Arena arena = Arena.ofConfined()) {
      assertThat(buffer.size()).isZero();
      assertThat(buffer.segment(arena).byteSize()).isZero();
      assertThatIndexOutOfBoundsException().isThrownBy(() -> buffer.getByte(0));
    }
  }

  @Test
  void aBufferPastFourGibibytesReachesItsLastByte() {
    long size = (4L << 30) + 4097;
    try (Buffer buffer = heap.allocate(size)) {
      buffer.setLong(size - 8, 42);
      assertThat(buffer.getLong(size - 8)).isEqualTo(42);
      assertThat(buffer.getLong(size - 8 - (4L << 30))).isZero();
    }
  }

  @Test
  void aClosedHandleCannotReachTheBlocksNextUser() throws Exception {
    Buffer stale = heap.allocate(64);
    long address = stale.address();
    stale.close();
    try (Buffer next = heap.allocate(64)) {
      assertThat(next.address()).isEqualTo(address);
      assertThatIllegalStateException().isThrownBy(() -> stale.setLong(0, 1));
      assertThatIllegalStateException().isThrownBy(() -> stale.segment(Arena.global()));
      onAnotherThread(
          () ->
              assertThatIllegalStateException()
                  .isThrownBy(stale::close)
                  .withMessageContaining("closed"));
      assertThat(heap.stats().liveBlocks()).isOne();
    }
  }

  @Test
  void ofRacingClosesExactlyOneSucceeds() throws Exception {
    List<Buffer> buffers = Stream.generate(() -> heap.allocate(32)).limit(20_000).toList();
    var refused = new AtomicInteger();
    inParallel(
        2,
        _ -> {
          for (Buffer buffer : buffers) {
            try {
              buffer.close();
            } catch (IllegalStateException _) {
              refused.incrementAndGet();
            }
          }
        });
    assertThat(refused).hasValue(buffers.size());
  }

  @Test
  void aLentBlockStaysUntilBothBufferAndArenasAreClosed() {
    Buffer buffer = heap.allocate(16);
    buffer.setLong(8, 7);
    MemorySegment segment;
    try (Arena outer = heap.sharedArena()) {
      segment = buffer.segment(outer);
      try (Arena inner = Arena.ofConfined()) {
        assertThat(buffer.segment(inner).byteSize()).isEqualTo(16);
        buffer.close();
      }
      assertThat(heap.stats().liveBlocks()).isOne();
      assertThat(segment.get(JAVA_LONG, 8)).isEqualTo(7);
    }
    assertThat(heap.stats().liveBlocks()).isZero();
    assertThatIllegalStateException().isThrownBy(() -> segment.get(JAVA_LONG, 8));
  }

  @Test
  void aRefusedLoanKeepsNothing() throws Exception {
    Arena arena = Arena.ofConfined();
    try (Buffer buffer = heap.allocate(16)) {
      onAnotherThread(
          () ->
              assertThatThrownBy(() -> buffer.segment(arena))
                  .isInstanceOf(WrongThreadException.class));
      arena.close();
      assertThatIllegalStateException().isThrownBy(() -> buffer.segment(arena));
    }
  }
}
