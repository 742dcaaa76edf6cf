package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static dev.tarn.testing.Threads.onAnotherThread;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Threads;
import dev.tarn.testing.WithHeap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArenaTest extends WithHeap {
  private Arena open(boolean shared) {
    return shared ? heap.sharedArena() : heap.confinedArena();
  }

  @Property(tries = 40, seed = "1")
  void segmentsAreZeroedAlignedAndDisjoint(@ForAll boolean shared, @ForAll long seed) {
    var random = new SplittableRandom(seed);
    try (Arena arena = open(shared)) {
      var segments = new ArrayList<MemorySegment>();
      for (int i = 0; i < 50; i++) {
        int size = random.nextInt(1 << random.nextInt(20));
        long alignment = 1L << random.nextInt(i == 25 ? 25 : 14);
        MemorySegment segment = arena.allocate(size, alignment);
        assertThat(segment.byteSize()).isEqualTo(size);
        assertThat(segment.address()).isPositive();
        assertThat(segment.address() % alignment).isZero();
        assertThat(segment.scope()).isEqualTo(arena.scope());
        assertThat(segment.mismatch(MemorySegment.ofArray(new byte[size]))).isEqualTo(-1);
        assertThat(segments).allMatch(other -> other.asOverlappingSlice(segment).isEmpty());
        segments.add(segment.fill((byte) -1));
      }
    }
    heap.assertNoLiveBlocks();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingEndsEverySegmentAndTheArena(boolean shared) {
    Arena arena = open(shared);
    MemorySegment text = arena.allocateFrom("tarn");
    assertThat(text.getString(0)).isEqualTo("tarn");
    assertThat(arena.allocate(1, 8 * MIB).address() % (8 * MIB)).isZero();
    arena.close();
    assertThat(arena.scope().isAlive()).isFalse();
    assertThatIllegalStateException().isThrownBy(() -> text.get(JAVA_BYTE, 0));
    assertThatIllegalStateException().isThrownBy(() -> arena.allocate(8));
    assertThatIllegalStateException().isThrownBy(() -> arena.allocate(MIB));
    assertThatIllegalStateException().isThrownBy(arena::close);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void badRequestsAreRefusedAsTheJdkRefusesThem(boolean shared) {
    try (Arena arena = open(shared)) {
      assertThatIllegalArgumentException().isThrownBy(() -> arena.allocate(-1));
      for (long alignment : List.of(0L, -8L, 24L, Long.MIN_VALUE)) {
        assertThatIllegalArgumentException().isThrownBy(() -> arena.allocate(8, alignment));
      }
      assertThatThrownBy(() -> arena.allocate(Long.MAX_VALUE)).isInstanceOf(OutOfMemoryError.class);
      assertThatThrownBy(() -> arena.allocate(8, 1L << 62)).isInstanceOf(OutOfMemoryError.class);
    }
  }

  @Test
  void aConfinedArenaRefusesOtherThreads() throws Exception {
    try (Arena arena = heap.confinedArena()) {
      MemorySegment segment = arena.allocate(8);
      List<Runnable> uses =
          List.of(
              () -> segment.fill((byte) 1),
              () -> arena.allocate(8),
              () -> arena.allocate(MIB),
              arena::close);
      for (Runnable use : uses) {
        onAnotherThread(
            () -> assertThatThrownBy(use::run).isInstanceOf(WrongThreadException.class));
      }
      assertThat(heap.stats().liveBlocks()).isOne();
    }
  }

  @Test
  void aSharedArenaClosedUnderAllocatingThreadsKeepsNothing() throws Exception {
    for (int round = 0; round < 50; round++) {
      Arena arena = heap.sharedArena();
      inParallel(
          3,
          thread ->
              assertThatIllegalStateException()
                  .isThrownBy(
                      () -> {
                        for (long i = 0; true; i++) {
                          MemorySegment segment = arena.allocate(8, 8);
                          assertThat(segment.get(JAVA_LONG, 0)).isZero();
                          segment.set(JAVA_LONG, 0, -1);
                          if (thread == 0 && i == 500) {
                            arena.close();
                          }
                        }
                      }));
      heap.assertNoLiveBlocks();
    }
  }

  @Test
  void aCloseDuringAReadIsRefusedAndFreesNothing() throws Exception {
    Pipe pipe = Pipe.open();
    try (Arena arena = heap.sharedArena();
        var source = pipe.source();
        var sink = pipe.sink()) {
      MemorySegment segment = arena.allocate(1);
      var reader = new CompletableFuture<Thread>();
      var read =
          Threads.start(
              () -> {
                reader.complete(Thread.currentThread());
                return source.read(segment.asByteBuffer());
              });
      await().until(() -> Arrays.toString(reader.get().getStackTrace()).contains("read0"));
      assertThatIllegalStateException().isThrownBy(arena::close);
      assertThat(heap.stats().liveBlocks()).isOne();
      sink.write(ByteBuffer.wrap(new byte[] {7}));
      assertThat(Threads.join(read)).isOne();
    }
  }

  /** The JDK marks a scope dead, waits for other threads to leave it, and then cleans up. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSecondCloseFreesNothingWhileTheFirstIsUnderWay(boolean shared) {
    Arena arena = open(shared);
    long[] liveAfterSecondClose = {-1};
    arena
        .allocate(8)
        .reinterpret(
            arena,
            _ -> {
              assertThatIllegalStateException().isThrownBy(arena::close);
              liveAfterSecondClose[0] = heap.stats().liveBlocks();
            });
    arena.close();
    assertThat(liveAfterSecondClose).containsExactly(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCleanupActionThatThrowsLeaksNothing(boolean shared) {
    Arena arena = open(shared);
    arena
        .allocate(8)
        .reinterpret(
            arena,
            _ -> {
              throw new ArithmeticException();
            });
    assertThatThrownBy(arena::close).isInstanceOf(ArithmeticException.class);
  }
}
