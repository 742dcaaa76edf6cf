package dev.tarn.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;
import org.slf4j.simple.SimpleLogger;

/** One Netty on the class path. */
class AllocatorsTest {
  private static final int MIB = 1 << 20;

  @ParameterizedTest
  @ValueSource(strings = {"4.1", "4.2"})
  void pooledDirectBuffersComeFromTheSharedHeapAndNoOthers(String version) throws Exception {
    List<String> said =
        Jvm.run(
            Jvm.netty(version),
            List.of(
                Jvm.AGENT + "=Limit=16 MiB,leak-tracking=off",
                "-Dtarn.limit=1g",
                "-Dslf4j.provider=none.Such"),
            () -> {
              for (ByteBufAllocator allocator :
                  List.of(
                      ByteBufAllocator.DEFAULT,
                      PooledByteBufAllocator.DEFAULT,
                      new Subclass(),
                      new AdaptiveByteBufAllocator())) {
                assertServedByTarn(allocator);
                assertThat(blocksTakenBy(allocator.heapBuffer(100))).isZero();
              }
              assertThat(blocksTakenBy(Unpooled.directBuffer(100))).isZero();
              assertThat(blocksTakenBy(new UnpooledByteBufAllocator(true).directBuffer())).isZero();

              ByteBuf held = PooledByteBufAllocator.DEFAULT.directBuffer(MIB);
              assertThat(PooledByteBufAllocator.DEFAULT.pinnedDirectMemory())
                  .isEqualTo(NativeHeap.shared().stats().liveBytes())
                  .isGreaterThanOrEqualTo(MIB);
              held.release();
              assertThat(PooledByteBufAllocator.DEFAULT.pinnedDirectMemory()).isZero();
              assertThatThrownBy(() -> ByteBufAllocator.DEFAULT.directBuffer(17 * MIB))
                  .isInstanceOf(HeapExhaustedError.class);
              NativeHeap.shared().overload().closed("a connection", MIB, "a test");
            });
    assertThat(said.getFirst())
        .startsWith("tarn: took over the pooled direct buffers of Netty " + version + ".")
        .endsWith(".Final (io.netty); limit 16 MiB, from tarn.limit");
    assertThat(said).filteredOn(line -> line.contains("took over")).hasSize(1);
    assertThat(said).as("tarn-core's log").anyMatch(line -> line.matches("tarn: .*'shared'.*"));
  }

  private static final class Subclass extends PooledByteBufAllocator {}

  private static void assertServedByTarn(ByteBufAllocator allocator) {
    Random random = new Random(1);
    for (int i = 0; i < 50; i++) {
      byte[] bytes = new byte[1 + random.nextInt(1 << random.nextInt(21))];
      random.nextBytes(bytes);
      ByteBuf buffer = allocator.directBuffer(random.nextInt(100)).writeBytes(bytes);
      assertThat(buffer).isEqualTo(Unpooled.wrappedBuffer(bytes));
      assertThat(buffer.alloc()).isSameAs(allocator);
      assertThat(((ByteBufAllocatorMetricProvider) allocator).metric().usedDirectMemory())
          .isBetween((long) bytes.length, 16L * MIB);
      assertThat(blocksTakenBy(buffer)).isOne();
    }
    // Netty would round up to 16 MiB, for which there is no room.
    assertThat(allocator.calculateNewCapacity(13 * MIB, 64 * MIB))
        .isBetween(13 * MIB, 16 * MIB - 1);
    assertThat(((Supplier<?>) allocator).get()).hasToString("TarnByteBufAllocator(shared)");
  }

  private static long blocksTakenBy(ByteBuf buffer) {
    long live = NativeHeap.shared().stats().liveBlocks();
    buffer.release();
    assertThat(NativeHeap.shared().stats().liveBlocks()).isZero();
    return live;
  }

  @Test
  void poolsThatTarnCannotStandInForAreLeftAlone() throws Exception {
    List<String> said =
        Jvm.run(
            Jvm.netty("4.2"),
            List.of("--sun-misc-unsafe-memory-access=allow"),
            () -> {
              var arenaless = new PooledByteBufAllocator(true, 1, 0, 8192, 4, 0, 0, false);
              var aligned = new PooledByteBufAllocator(true, 1, 1, 8192, 4, 0, 0, false, 64);
              System.setProperty("tarn.enabled", "false"); // as the Spring starter may
              for (var allocator : List.of(arenaless, aligned, new PooledByteBufAllocator())) {
                assertThat(((Supplier<?>) allocator).get()).isNull();
                assertThat(blocksTakenBy(allocator.directBuffer(100))).isZero();
                assertThat(allocator.calculateNewCapacity(100, MIB)).isEqualTo(128);
              }
              assertThat(aligned.metric().usedDirectMemory()).isEqualTo(8192 << 4);
            });
    assertThat(String.join("\n", said))
        .contains("no direct arenas", "aligns buffers to 64 bytes", "tarn.enabled is false");
  }

  @ParameterizedTest
  @CsvSource({
    "-Dio.netty.maxDirectMemory=268435456, 256, -Dio.netty.maxDirectMemory",
    "-Dio.netty.maxDirectMemory=33554432 -Dtarn.limit=64m, 32, -Dio.netty.maxDirectMemory",
    "-Dio.netty.maxDirectMemory=134217728 -Dtarn.limit=64m, 64, tarn.limit",
    "-XX:MaxDirectMemorySize=48m -Dtarn.limit=64m, 48, -XX:MaxDirectMemorySize",
    "-XX:MaxDirectMemorySize=1g -Dio.netty.maxDirectMemory=0, 1024, -XX:MaxDirectMemorySize"
  })
  void theSmallestLimitGivenHolds(String flags, long mebibytes, String source) throws Exception {
    List<String> said =
        Jvm.run(
            Jvm.netty("4.2"),
            List.of(flags.split(" ", -1)),
            () -> {
              ByteBufAllocator.DEFAULT.directBuffer().release();
              assertThat(NativeHeap.shared().stats().limitBytes()).isEqualTo(mebibytes * MIB);
            });
    assertThat(said).singleElement().asString().endsWith(mebibytes + " MiB, from " + source);
  }

  @Test
  void anApplicationWithItsOwnTarnSharesTheHeapAndKeepsItsLimit() throws Exception {
    var libraries = new ArrayList<>(Jvm.netty("4.2"));
    for (Class<?> library :
        List.of(NativeHeap.class, TarnByteBufAllocator.class, Logger.class, SimpleLogger.class)) {
      libraries.add(Jvm.home(library));
    }
    List<String> said =
        Jvm.run(
            libraries,
            List.of("-Dio.netty.maxDirectMemory=268435456"),
            () -> {
              NativeHeap.shared().setLimit(32 * MIB);
              assertThat(blocksTakenBy(ByteBufAllocator.DEFAULT.directBuffer())).isOne();
              assertThat(blocksTakenBy(TarnByteBufAllocator.DEFAULT.directBuffer())).isOne();
            });
    assertThat(said).singleElement().asString().endsWith("32 MiB, from the application");
  }

  @Test
  void withoutItsNativeLibraryTheApplicationRunsOnNetty() throws Exception {
    List<String> said =
        Jvm.run(
            Jvm.netty("4.2"),
            List.of("-Dtarn.native.dir=target/missing"),
            () ->
                assertThat(ByteBufAllocator.DEFAULT.directBuffer().writeInt(7).readInt())
                    .isEqualTo(7));
    assertThat(said).singleElement().asString().contains("warning: left Netty", "tarn.native.dir");
  }
}
