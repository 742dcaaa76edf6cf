package dev.tarn.setup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlatformTest {
  @AfterEach
  void clearSettings() {
    System.clearProperty("tarn.enabled");
    System.clearProperty("tarn.guard");
  }

  @Test
  void tarnAndTheGuardAreOnByDefault() {
    assertThat(Platform.whyOff()).isNull();
    assertThat(Platform.guardIsOn()).isTrue();
  }

  @Test
  void anOldJdkOrAnotherSystemIsNamed() {
    assertThat(Platform.whyUnsupported(21, "Linux")).contains("JDK 25", "JDK 21");
    assertThat(Platform.whyUnsupported(25, "Mac OS X")).contains("Linux", "Mac OS X");
    assertThat(Platform.whyUnsupported(26, "Linux")).isNull();
  }

  @ParameterizedTest
  @CsvSource({"TRUE,true", "' on ',true", "1,true", "False,false", "off,false", "no,false"})
  void switchesAreReadAsPeopleTypeThem(String value, boolean on) {
    System.setProperty("tarn.enabled", value);
    System.setProperty("tarn.guard", value);
    assertThat(Platform.whyOff()).isEqualTo(on ? null : "tarn.enabled is false");
    assertThat(Platform.guardIsOn()).isEqualTo(on);
  }

  @Test
  void aBadSwitchIsRefusedByName() {
    System.setProperty("tarn.guard", "flase");
    assertThatIllegalArgumentException()
        .isThrownBy(Platform::guardIsOn)
        .withMessageContainingAll("tarn.guard", "flase");
  }
}
