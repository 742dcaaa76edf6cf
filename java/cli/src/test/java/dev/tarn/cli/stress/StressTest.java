package dev.tarn.cli.stress;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class StressTest {
  @Test
  void aShortRunEndsWithoutAFault() throws Exception {
    var output = new StringWriter();
    assertThat(new Stress(8, 1, new PrintWriter(output, true)).run(Duration.ofSeconds(2))).isNull();
    assertThat(output.toString()).contains("operations", "0 live blocks");
  }

  @Property(seed = "1")
  void aPatternNoticesAChangedEnd(
      @ForAll @IntRange(min = 1, max = 9000) int size, @ForAll long key, @ForAll boolean last) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment block = arena.allocate(size);
      var pattern = new Pattern(key, size);
      pattern.write(block.address());
      pattern.verify(block.address());
      int offset = last || (size > 8 && size < 16) ? size - 1 : 0;
      block.set(JAVA_BYTE, offset, (byte) ~block.get(JAVA_BYTE, offset));
      assertThatThrownBy(() -> pattern.verify(block.address())).isInstanceOf(AssertionError.class);
    }
  }
}
