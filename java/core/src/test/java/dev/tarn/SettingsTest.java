package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tarn.testing.Forked;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "512m",
        "512M",
        "512 MiB",
        "512mb",
        "512Mi",
        " 512 mib\r",
        "\"512m\"",
        "512\u00a0MB",
        "0.5g",
        "524288K",
        "536870912",
        "536_870_912 bytes"
      })
  void aSizeMayBeTypedInAnyUsualWay(String text) {
    assertThat(Settings.parseSize(text)).isEqualTo(512 * MIB);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lots", "-1g", "1,5g", "1,024m", "512 mbit", "50%", "9999999999t"})
  void anythingElseIsRefusedByName(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Settings.parseSize(text))
        .withMessageContaining("'" + text + "'");
  }

  @Property(seed = "1")
  void eachUnitIs1024OfTheOneBefore(
      @ForAll @LongRange(max = 1 << 20) long count, @ForAll @IntRange(min = 1, max = 4) int unit) {
    assertThat(Settings.parseSize(count + "" + " kmgt".charAt(unit)))
        .isEqualTo(count << (10 * unit));
  }

  @Test
  void theSharedHeapFollowsSystemProperties() throws Exception {
    Forked.run(
        () -> {
          NativeHeap shared = NativeHeap.shared();
          assertThat(shared.stats().limitBytes()).isEqualTo(512 * MIB);
          shared.close(); // does nothing
          shared.allocate(1);
          assertThat(NativeHeap.shared().describeLiveBlocks()).contains("SettingsTest");
        },
        "-Dtarn.limit=512 MiB",
        "-Dtarn.leakTracking=Full");
  }

  @Test
  void aBadPropertyIsNamed() throws Exception {
    Forked.run(
        () -> {
          System.setProperty("tarn.limit", "512");
          assertThatIllegalArgumentException()
              .isThrownBy(NativeHeap::shared)
              .withMessageContainingAll("-Dtarn.limit=512", "1 MiB");
          System.setProperty("tarn.limit", "1g");
          System.setProperty("tarn.leakTracking", "maybe");
          assertThatIllegalArgumentException()
              .isThrownBy(NativeHeap::shared)
              .withMessageContainingAll("-Dtarn.leakTracking=maybe", "off, sampled or full");
          assertThat(NativeHeap.isAvailable()).isTrue();
        });
  }
}
