package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.onAnotherThread;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.testing.WithHeap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawAllocatorTest extends WithHeap {
  private final RawAllocator raw = heap.raw();

  @ParameterizedTest
  @ValueSource(longs = {-1, Long.MIN_VALUE, (1L << 40) + 1, Long.MAX_VALUE})
  void anImpossibleSizeIsRefused(long size) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> raw.allocate(size))
        .withMessageStartingWith("Size");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> heap.allocate(size, 64))
        .withMessageStartingWith("Size");
    long address = raw.allocate(100_000);
    assertThatIllegalArgumentException().isThrownBy(() -> raw.grow(address, size, 0));
    raw.free(address);
  }

  @Test
  void theUsualCaseDeclinesWhatItCannotServeOrMustOffer() {
    assertThat(raw.tryAllocate(64, false)).isNegative();
    long address = raw.allocate(64);
    raw.free(address);
    assertThat(raw.tryAllocate(-64, false)).isNegative();
    assertThat(raw.tryAllocate(64, true)).as("a new heap's sampler is armed").isNegative();
    assertThat(raw.tryAllocate(64, false)).isEqualTo(address);
    raw.free(address);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -16, 3, 24, 4 << 20, Long.MIN_VALUE})
  void aBadAlignmentIsRefused(long alignment) {
    raw.free(raw.allocate(64)); // so that the fast path is open
    assertThatIllegalArgumentException()
        .isThrownBy(() -> raw.allocate(64, alignment))
        .withMessageStartingWith("Alignment");
    assertThat(heap.stats().allocations()).isOne();
  }

  @ParameterizedTest
  @ValueSource(longs = {16, 5000, 900_000, 100 << 20})
  void badFreesAreNamedAndChangeNothing(long size) throws Exception {
    long address = raw.allocate(size);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> raw.free(address + 8))
        .withMessageContaining("interior");
    try (NativeHeap other = NativeHeap.builder().build();
        Arena arena = Arena.ofConfined()) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> other.raw().free(address))
          .withMessageContaining("another heap");
      for (long foreign : List.of(0L, -1L, arena.allocate(8).address())) {
        assertThatIllegalArgumentException()
            .isThrownBy(() -> raw.free(foreign))
            .withMessageContaining("foreign");
      }
    }
    assertThat(heap.stats().liveBlocks()).isOne();
    onAnotherThread(() -> raw.free(address));
    assertThatThrownBy(() -> raw.free(address)).hasMessageContaining("double free");
    onAnotherThread(
        () -> assertThatThrownBy(() -> raw.free(address)).hasMessageContaining("double free"));
    assertThat(heap.stats().frees()).isOne();
    raw.free(raw.allocate(size));
  }

  @Test
  void aLargeBlockGrowsInPlace() {
    long address = raw.grow(raw.allocate(100), 100_000, 0);
    assertThat(raw.grow(address, 40 * MIB, 0)).isEqualTo(address);
    assertThat(heap.stats().liveBytes()).isEqualTo(40 * MIB);
    raw.free(address);
  }

  /** Random allocations, growth, frees and trims, against a plain list of what should be live. */
  @Property(tries = 30, seed = "1")
  void liveBlocksKeepTheirBytesAndTheFiguresAddUp(@ForAll long seed) {
    record Held(long address, int size, byte fill) {
      MemorySegment bytes() {
        return Bytes.ALL.asSlice(address, size);
      }

      void check() {
        byte[] expected = new byte[size];
        Arrays.fill(expected, fill);
        assertThat(bytes().mismatch(MemorySegment.ofArray(expected))).isEqualTo(-1);
      }
    }
    var random = new SplittableRandom(seed);
    var held = new ArrayList<Held>();
    for (int step = 0; step < 300 || !held.isEmpty(); step++) {
      int size = random.nextInt(1 << random.nextInt(21));
      int choice = step < 300 ? random.nextInt(10) : 0;
      if (choice < 4 && !held.isEmpty()) {
        Held old = held.remove(random.nextInt(held.size()));
        old.check();
        if (choice < 3) {
          raw.free(old.address);
        } else {
          held.add(new Held(raw.grow(old.address, size, old.size), old.size, old.fill));
          assertThat(raw.blockSize(held.getLast().address)).isGreaterThanOrEqualTo(size);
        }
      } else if (choice == 4) {
        heap.trim();
      } else {
        long alignment = 1L << random.nextInt(22);
        long address = raw.allocateZeroed(size, alignment);
        assertThat(address % alignment).isZero();
        new Held(address, size, (byte) 0).check();
        held.add(new Held(address, size, (byte) step));
        held.getLast().bytes().fill((byte) step);
      }
      HeapStats stats = heap.stats();
      assertThat(stats.liveBlocks()).isEqualTo(held.size());
      assertThat(stats.liveBytes())
          .isEqualTo(held.stream().mapToLong(h -> raw.blockSize(h.address)).sum());
    }
  }
}
