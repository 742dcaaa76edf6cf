package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.FaultyLoader;
import dev.tarn.testing.Forked;
import dev.tarn.testing.Injection;
import io.netty.buffer.ByteBuf;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** OutOfMemoryError and StackOverflowError at every point of a ByteBuf's life. */
class JvmErrorsTest {
  @Test
  void anErrorCostsAtMostItsOwnBlockAndLeavesABufferWhole() throws Exception {
    Forked.run(() -> assertThat((long) FaultyLoader.call(OnByteBufs.class)).isGreaterThan(500));
  }

  public static final class OnByteBufs implements Callable<Long> {
    @Override
    public Long call() throws Exception {
      try (var faults = new Injection()) {
        faults.tryEveryPoint(
            "allocate",
            1,
            f -> {
              var allocator = new TarnByteBufAllocator(f.heap);
              return () -> allocator.directBuffer(100).release();
            });
        for (int size : new int[] {100, 40_000}) {
          onBuffer(faults, "grow", size, buffer -> buffer.capacity(4 * size));
          onBuffer(faults, "shrink", size, buffer -> buffer.capacity(8));
        }
        onBuffer(faults, "give back pages", 1 << 20, buffer -> buffer.capacity(8));
        onBuffer(faults, "copy", 100, buffer -> buffer.copy().release());
        onBuffer(faults, "view", 100, buffer -> buffer.internalNioBuffer(0, 8));
        onBuffer(faults, "move", 2 << 20, buffer -> buffer.capacity(3 << 20));
        onBuffer(faults, "write", 100, buffer -> buffer.writeBytes(new byte[300]));
        onBuffer(faults, "text", 8, buffer -> buffer.writeCharSequence("grüße", UTF_8));
        onBuffer(faults, "slice", 100, buffer -> buffer.slice(0, 8).copy().release());
        return faults.cases();
      }
    }

    private static void onBuffer(
        Injection faults, String name, int size, Consumer<ByteBuf> operation) throws Exception {
      faults.tryEveryPoint(
          name,
          1,
          f -> {
            ByteBuf buffer =
                new TarnByteBufAllocator(f.heap).directBuffer(8).capacity(size).writeLong(42);
            f.afterwards(
                () -> {
                  assertThat(buffer.getLong(0)).isEqualTo(42);
                  assertThat(buffer.capacity(5 * size).internalNioBuffer(0, 8).getLong())
                      .isEqualTo(42);
                  assertThat(buffer.release()).isTrue();
                });
            return () -> operation.accept(buffer);
          });
    }
  }
}
