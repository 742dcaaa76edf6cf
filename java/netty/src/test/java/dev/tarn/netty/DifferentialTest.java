package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.WithHeap;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.ReadOnlyBufferException;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives a buffer of Tarn's and one of Netty's pool through the same seeded calls. */
class DifferentialTest extends WithHeap {
  private static final int SIZE = 96;
  private static final int MAX = 400;
  private static final ByteBufAllocator POOLED = PooledByteBufAllocator.DEFAULT;
  private static final ByteBufAllocator ADAPTIVE = new AdaptiveByteBufAllocator();

  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  private interface Call {
    Object on(ByteBuf buffer, Random random) throws IOException;
  }

  private interface Exchange {
    void with(ByteBuf other);
  }

  /** Mostly within the first capacity, and at times just outside it. */
  private static int index(Random random) {
    return random.nextInt(-1, SIZE + 4);
  }

  private static int length(Random random) {
    return random.nextInt(1, 40);
  }

  private static byte[] bytes(Random random, int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }

  @SuppressWarnings("deprecation") // a swapped buffer is one of the kinds
  private ByteBuf anyKind(Random random) {
    List<Supplier<ByteBuf>> bases =
        List.of(
            () -> allocator.directBuffer(SIZE),
            () -> allocator.heapBuffer(SIZE),
            () -> POOLED.directBuffer(SIZE),
            () -> POOLED.heapBuffer(SIZE),
            () -> ADAPTIVE.directBuffer(SIZE),
            () -> ADAPTIVE.heapBuffer(SIZE),
            () -> Unpooled.buffer(SIZE),
            () -> Unpooled.directBuffer(SIZE),
            () -> Unpooled.wrappedBuffer(ByteBuffer.allocateDirect(SIZE)).clear(),
            () ->
                Unpooled.wrappedBuffer(
                        allocator.directBuffer(30).writeZero(30),
                        Unpooled.buffer(SIZE - 30).writeZero(SIZE - 30))
                    .clear());
    List<Function<ByteBuf, ByteBuf>> derivations =
        List.of(
            each -> each,
            each -> each.slice(3, SIZE - 3),
            ByteBuf::duplicate,
            ByteBuf::asReadOnly,
            each -> each.order(ByteOrder.LITTLE_ENDIAN));
    ByteBuf base = pick(bases, random).get().writeBytes(bytes(random, SIZE));
    return pick(derivations, random).apply(base);
  }

  private static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Object exchange(Random random, Exchange exchange) {
    ByteBuf other = anyKind(random);
    try {
      exchange.with(other);
      return other.readerIndex() + " " + ByteBufUtil.hexDump(other);
    } finally {
      other.release();
    }
  }

  private static String dumpAndRelease(ByteBuf buffer) {
    String dump = ByteBufUtil.hexDump(buffer);
    buffer.release();
    return dump;
  }

  private List<Call> calls() {
    return List.of(
        (b, r) -> b.getByte(index(r)),
        (b, r) -> b.getShortLE(index(r)),
        (b, r) -> b.getMedium(index(r)),
        (b, r) -> b.getUnsignedInt(index(r)),
        (b, r) -> b.getLongLE(index(r)),
        (b, r) -> b.setMediumLE(index(r), r.nextInt()),
        (b, r) -> b.setInt(index(r), r.nextInt()),
        (b, r) -> b.setDouble(index(r), r.nextDouble()),
        (b, r) -> b.readByte(),
        (b, r) -> b.readShort(),
        (b, r) -> b.readMediumLE(),
        (b, r) -> b.readLong(),
        (b, r) -> b.writeByte(r.nextInt()),
        (b, r) -> b.writeShortLE(r.nextInt()),
        (b, r) -> b.writeMedium(r.nextInt()),
        (b, r) -> b.writeLong(r.nextLong()),
        (b, r) -> b.writeZero(length(r)),
        (b, r) -> b.writeBytes(bytes(r, length(r))),
        (b, r) -> b.writeBytes(new ByteArrayInputStream(bytes(r, 40)), length(r)),
        (b, r) -> b.setZero(index(r), length(r)),
        (b, r) -> b.setBytes(index(r), ByteBuffer.wrap(bytes(r, length(r)))),
        (b, r) -> b.setCharSequence(r.nextInt(8), "añ€ and some more text", UTF_8),
        (b, r) -> b.indexOf(r.nextInt(SIZE), r.nextInt(SIZE), (byte) r.nextInt()),
        (b, r) -> b.readerIndex(r.nextInt(SIZE)),
        (b, r) -> b.forEachByte(index(r), length(r), value -> value % 16 != 1),
        (b, r) -> b.clear(),
        (b, r) -> b.discardReadBytes(),
        (b, r) -> b.ensureWritable(r.nextInt(MAX)),
        (b, r) -> b.ensureWritable(r.nextInt(MAX), r.nextBoolean()) % 2,
        (b, r) -> b.capacity(r.nextInt(SIZE, MAX + 9)),
        (b, r) -> dumpAndRelease(b.copy(index(r), length(r))),
        (b, r) -> dumpAndRelease(b.retainedSlice(index(r), length(r))),
        (b, r) -> dumpAndRelease(b.readRetainedSlice(length(r))),
        (b, r) -> dumpAndRelease(b.retainedDuplicate()),
        (b, r) ->
            dumpAndRelease(Unpooled.copiedBuffer(b.nioBuffer(r.nextInt(SIZE - 40), length(r)))),
        (b, r) -> {
          var out = new ByteArrayOutputStream();
          b.readBytes(out, length(r));
          return HexFormat.of().formatHex(out.toByteArray());
        },
        (b, r) -> exchange(r, other -> b.setBytes(index(r), other, r.nextInt(50), length(r))),
        (b, r) -> exchange(r, other -> b.writeBytes(other, length(r))),
        (b, r) -> exchange(r, other -> b.getBytes(r.nextInt(50), other, r.nextInt(50), length(r))));
  }

  private static Object outcome(Call call, ByteBuf buffer, long seed) throws IOException {
    try {
      Object result = call.on(buffer, new Random(seed));
      return result instanceof ByteBuf ? "itself" : result;
    } catch (IndexOutOfBoundsException e) {
      return "out of bounds";
    } catch (IllegalArgumentException e) {
      return "illegal argument";
    } catch (ReadOnlyBufferException e) {
      return "read-only";
    } catch (UnsupportedOperationException e) {
      return "unsupported";
    }
  }

  private static ByteBuf subject(ByteBufAllocator source, String kind) {
    ByteBuf buffer =
        kind.equals("heap") ? source.heapBuffer(SIZE, MAX) : source.directBuffer(SIZE, MAX);
    buffer.writeZero(SIZE);
    return switch (kind) {
      case "slice" -> buffer.capacity(MAX).setZero(0, MAX).slice(5, SIZE + 9).slice(2, SIZE);
      case "duplicate" -> buffer.duplicate();
      default -> buffer;
    };
  }

  /**
   * How far a buffer rounds its growth, and what lies in bytes never written, are its own affair.
   */
  private static void levelOut(ByteBuf buffer, int capacityBefore) {
    if (buffer.capacity() != capacityBefore) {
      int defined = Math.min(Math.max(capacityBefore, buffer.writerIndex()), buffer.capacity());
      int capacity = Math.max(SIZE, buffer.writerIndex());
      buffer
          .capacity(capacity)
          .setZero(Math.min(defined, capacity), Math.max(0, capacity - defined));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"direct", "heap", "slice", "duplicate"})
  void everyCallHasNettysOutcome(String kind) throws IOException {
    List<Call> calls = calls();
    var random = new Random(12);
    for (int history = 0; history < 150; history++) {
      ByteBuf ours = subject(allocator, kind);
      ByteBuf theirs = subject(POOLED, kind);
      for (int step = 0; step < 100; step++) {
        int which = random.nextInt(calls.size());
        long seed = random.nextLong();
        String where = "call " + which + " in step " + step + " of history " + history;
        int capacity = ours.capacity();
        // Netty's direct buffers fail to copy into some views of a composite, and its arrays do
        // not.
        ByteBuf oracle =
            which < calls.size() - 1
                ? theirs
                : Unpooled.wrappedBuffer(ByteBufUtil.getBytes(theirs, 0, capacity));
        assertThat(outcome(calls.get(which), ours, seed))
            .as(where)
            .isEqualTo(outcome(calls.get(which), oracle, seed));
        levelOut(ours, capacity);
        levelOut(theirs, capacity);
        assertThat(state(ours)).as(where).isEqualTo(state(theirs));
      }
      assertThat(ours.release()).isEqualTo(theirs.release()).isTrue();
    }
  }

  private static List<Object> state(ByteBuf buffer) {
    return List.of(
        buffer.readerIndex(),
        buffer.writerIndex(),
        buffer.refCnt(),
        ByteBufUtil.hexDump(buffer, 0, buffer.capacity()));
  }
}
