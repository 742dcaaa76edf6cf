package dev.tarn.cli.stress;

import dev.tarn.Buffer;
import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.ByteBuf;
import java.lang.foreign.Arena;
import java.util.random.RandomGenerator;

/** Makes patterned blocks through each of a heap's interfaces. */
final class Blocks {
  /** A live block. Any thread may verify and release it. */
  record Held(long address, Pattern pattern, Runnable release) {
    void verifyAndRelease() {
      pattern.verify(address);
      release.run();
    }
  }

  final NativeHeap heap;
  private final TarnByteBufAllocator allocator;

  Blocks(NativeHeap heap) {
    this.heap = heap;
    allocator = new TarnByteBufAllocator(heap);
  }

  /** Mostly small, so that operations are many; now and then up to 8 MiB. */
  private static int size(RandomGenerator random) {
    int draw = random.nextInt(4096);
    int doublings = draw == 0 ? 24 : draw < 64 ? 20 : draw < 1024 ? 16 : 11;
    return random.nextInt(1 << random.nextInt(doublings));
  }

  private static long alignment(RandomGenerator random) {
    return random.nextInt(16) != 0 ? 1 : 1L << random.nextInt(random.nextInt(64) == 0 ? 22 : 13);
  }

  Held allocate(RandomGenerator random) {
    Pattern pattern = new Pattern(random.nextLong() | 1, size(random));
    long alignment = alignment(random);
    Held held =
        switch (random.nextInt(3)) {
          case 0 -> raw(pattern, alignment);
          case 1 -> buffer(pattern, alignment);
          default -> byteBuf(pattern, random);
        };
    pattern.write(held.address());
    return held;
  }

  private Held raw(Pattern pattern, long alignment) {
    long address = aligned(heap.raw().allocate(pattern.size(), alignment), alignment);
    return new Held(address, pattern, () -> heap.raw().free(address));
  }

  private Held buffer(Pattern pattern, long alignment) {
    Buffer buffer = heap.allocate(pattern.size(), alignment);
    Pattern.zeros(pattern.size()).verify(buffer.address());
    return new Held(aligned(buffer.address(), alignment), pattern, buffer::close);
  }

  /** One in four starts smaller and grows, which must keep its bytes even if it fails. */
  private Held byteBuf(Pattern pattern, RandomGenerator random) {
    int size = (int) pattern.size();
    ByteBuf buffer = allocator.directBuffer(random.nextInt(4) == 0 ? size / 8 : size);
    while (buffer.capacity() < size) {
      Pattern before = new Pattern(pattern.key(), buffer.capacity());
      before.write(buffer.memoryAddress());
      try {
        buffer.capacity(Math.min(size, 2 * buffer.capacity() + 16));
      } catch (HeapExhaustedError e) {
        new Held(buffer.memoryAddress(), before, buffer::release).verifyAndRelease();
        throw e;
      }
      before.verify(buffer.memoryAddress());
    }
    return new Held(buffer.memoryAddress(), pattern, buffer::release);
  }

  void useArena(RandomGenerator random) {
    try (Arena arena = heap.confinedArena()) {
      Held[] segments = new Held[random.nextInt(8)];
      for (int i = 0; i < segments.length; i++) {
        Pattern pattern = new Pattern(random.nextLong() | 1, size(random));
        long alignment = alignment(random);
        long address = aligned(arena.allocate(pattern.size(), alignment).address(), alignment);
        Pattern.zeros(pattern.size()).verify(address);
        pattern.write(address);
        segments[i] = new Held(address, pattern, () -> {});
      }
      for (Held segment : segments) {
        segment.verifyAndRelease();
      }
    }
  }

  private static long aligned(long address, long alignment) {
    if (address % alignment != 0) {
      throw new AssertionError("0x%x is not aligned to %d".formatted(address, alignment));
    }
    return address;
  }
}
