package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import dev.tarn.testing.WithHeap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.util.IllegalReferenceCountException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where Tarn has its own way to a buffer's bytes, the result is that of Netty's way. */
class AccessTest extends WithHeap {
  private final TarnByteBufAllocator allocator = new TarnByteBufAllocator(heap);

  /** A leak sample would come in a wrapper of Netty's, at random. */
  AccessTest() {
    super(NativeHeap.builder().leakTracking(LeakTracking.OFF));
  }

  @Property(seed = "1")
  void indexOfAgreesWithNettys(
      @ForAll @Size(max = 40) byte[] bytes,
      @ForAll @IntRange(max = 40) int from,
      @ForAll @IntRange(max = 40) int to,
      @ForAll byte value) {
    byte[] padded = Arrays.copyOf(bytes, 41);
    ByteBuf buffer = allocator.directBuffer(41).writeBytes(padded);
    for (byte sought : new byte[] {value, padded[(from + to) / 2]}) {
      assertThat(buffer.indexOf(from, to, sought))
          .isEqualTo(Unpooled.wrappedBuffer(padded).indexOf(from, to, sought));
    }
    buffer.release();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 32_770, 32_771, 32_772, 65_538, 65_539, 99_999})
  void indexOfFindsAByteAtEitherEndOfAStep(int index) {
    ByteBuf buffer = allocator.directBuffer(100_000).writeZero(100_000).setByte(index, -2);
    assertThat(buffer.indexOf(3, 100_000, (byte) -2)).isEqualTo(index);
    assertThat(buffer.indexOf(3, index, (byte) -2)).isEqualTo(-1);
    assertThat(buffer.indexOf(index + 1, 100_000, (byte) -2)).isEqualTo(-1);
    buffer.release();
  }

  /** Latin-1; the ends of each encoded length; and surrogates, paired or not. */
  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of("a?é", "a\u007f\u0080\u07ff\u0800€\uffff", "a?é€\ud83d\ude00")
        .flatMap(chars -> Arbitraries.of(chars.toCharArray()).list().ofMaxSize(40))
        .map(chars -> String.join("", chars.stream().map(String::valueOf).toList()));
  }

  @Property(seed = "1")
  void textIsEncodedAsNettyEncodesIt(@ForAll("texts") String text, @ForAll boolean utf8) {
    Charset charset = utf8 ? UTF_8 : ISO_8859_1;
    ByteBuf expected = Unpooled.buffer(1).writeByte(7);
    int length = expected.writeCharSequence(text, charset);
    ByteBuf written = allocator.directBuffer(1).writeByte(7);
    ByteBuf set = allocator.directBuffer(200).writeByte(7);
    assertThat(written.writeCharSequence(text, charset)).isEqualTo(length);
    assertThat(set.setCharSequence(1, text, charset)).isEqualTo(length);
    assertThat(written).isEqualTo(expected);
    assertThat(set.writerIndex(1 + length)).isEqualTo(expected);
    List.of(written, set).forEach(ByteBuf::release);
  }

  @ParameterizedTest
  @ValueSource(strings = {"é", "я", "€", "\ud800\udc00", "a\udbff\udfff", "🚀 and 🎉"})
  void textTouchesNoByteBeyondItsOwn(String text) {
    ByteBuf buffer = allocator.directBuffer(64).writeBytes("#".repeat(64).getBytes(UTF_8));
    int length = buffer.setCharSequence(1, text, UTF_8);
    assertThat(buffer.toString(0, length + 4, UTF_8)).isEqualTo("#" + text + "###");
    buffer.release();
  }

  @Test
  void textThatDoesNotFitChangesNothing() {
    ByteBuf buffer = allocator.directBuffer(20, 20).writeZero(20).clear();
    String text = "é".repeat(16);
    assertThatThrownBy(() -> buffer.writeCharSequence(text, UTF_8))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> buffer.setCharSequence(0, text, UTF_8))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(buffer.writerIndex()).isZero();
    assertThat(ByteBufUtil.getBytes(buffer, 0, 20)).containsOnly(0);
    buffer.release();
  }

  private static List<Function<ByteBuf, Object>> accesses(int index, long value) {
    int low = (int) value;
    return List.of(
        each -> each.setByte(index, low).getByte(index),
        each -> each.setShort(index, low).getShortLE(index),
        each -> each.setShortLE(index, low).getShort(index),
        each -> each.setMedium(index, low).getMediumLE(index),
        each -> each.setMediumLE(index, low).getMedium(index),
        each -> each.setInt(index, low).getIntLE(index),
        each -> each.setIntLE(index, low).getInt(index),
        each -> each.setLong(index, value).getLongLE(index),
        each -> each.setLongLE(index, value).getLong(index),
        each -> each.readerIndex(index).readByte(),
        each -> each.readerIndex(index).readShort(),
        each -> each.readerIndex(index).readInt(),
        each -> each.readerIndex(index).readLong());
  }

  private static Object outcome(Function<ByteBuf, Object> access, ByteBuf buffer) {
    try {
      return access.apply(buffer);
    } catch (IndexOutOfBoundsException e) {
      return "out of bounds";
    }
  }

  @Property(seed = "1")
  void aSliceAgreesWithNettysAndFollowsAParentThatMoves(
      @ForAll @IntRange(max = 20) int offset,
      @ForAll @IntRange(min = -1, max = 13) int index,
      @ForAll long value) {
    ByteBuf parent = allocator.directBuffer(32).writeZero(32);
    ByteBuf expected = Unpooled.buffer(32).writeZero(32);
    ByteBuf slice = parent.slice(offset, 12);
    parent.capacity(5000);
    for (var access : accesses(index, value)) {
      assertThat(outcome(access, slice)).isEqualTo(outcome(access, expected.slice(offset, 12)));
      assertThat(parent).isEqualTo(expected);
    }
    parent.release();
  }

  @Test
  void everyAccessAfterTheReleaseThrows() {
    var parent = (TarnByteBuf) allocator.directBuffer(32).writeZero(32);
    ByteBuf slice = parent.slice(8, 16);
    parent.release();
    for (var access : accesses(0, 1)) {
      assertThatThrownBy(() -> access.apply(parent))
          .isInstanceOf(IllegalReferenceCountException.class);
      assertThatThrownBy(() -> access.apply(slice))
          .isInstanceOf(IllegalReferenceCountException.class);
    }
    assertThatThrownBy(() -> parent._setLong(0, 1))
        .as("past Netty's own check")
        .isInstanceOf(IllegalReferenceCountException.class);
  }
}
