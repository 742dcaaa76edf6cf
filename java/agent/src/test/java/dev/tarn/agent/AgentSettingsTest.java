package dev.tarn.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the agent does before any Netty is loaded. */
class AgentSettingsTest {
  @ParameterizedTest
  @CsvSource({
    "-Dtarn.limit=lots, tarn.limit, lots",
    "-Dtarn.leakTracking=some, tarn.leakTracking, some",
    "-Dtarn.enabled=maybe, tarn.enabled, maybe",
    "=guard=2, tarn.guard, 2",
    "=limt=64m, limit, limt=64m",
    "=limit, NAME=VALUE, limit"
  })
  void badSettingStopsTheJvmByName(String setting, String name, String value) throws Exception {
    String flag = setting.startsWith("=") ? Jvm.AGENT + setting : setting;
    assertThat(Jvm.start(1, flag))
        .startsWith("tarn: error: ")
        .contains(name, value)
        .hasLineCount(1);
  }

  @Test
  void unknownPropertiesAreNamed() throws Exception {
    assertThat(Jvm.start(0, "-Dtarn.limt=1g", "-Dtarn.leak-tracking=full", "-Dtarn.limit=1 GiB"))
        .contains("does not know -Dtarn.limt. Its settings are")
        .doesNotContain("-Dtarn.limit", "-Dtarn.leak-tracking");
  }

  @Test
  void aPropertyWorksInAnySpelling() throws Exception {
    assertThat(Jvm.start(0, "-DTarn.Enabled=false")).contains("tarn: off");
  }

  @Test
  void otherSystemsAreToldWhyItIsOff() throws Exception {
    assertThat(Jvm.start(0, "-Dos.name=Mac OS X")).contains("tarn: off", "needs Linux");
  }

  @Test
  void withoutNettyItIsSilentAndLoadsNothingHeavy() throws Exception {
    assertThat(Jvm.start(0, "-Xlog:class+load", "-Dtarn.limit=64m"))
        .contains("dev.tarn.agent.Transformer")
        .doesNotContain(
            "tarn: ", "shaded.asm", "java.util.logging", "tarn_h ", "java.lang.management");
  }

  @Test
  void theJarHoldsNothingThatCouldClashWithALibrary() throws Exception {
    try (var jar = new JarFile("target/tarn-agent.jar")) {
      assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
          .contains("dev/tarn/NativeHeap.class")
          .allMatch(
              name -> name.matches("(dev/tarn|META-INF/tarn)/.*|META-INF/(MANIFEST|LICENSE).*"))
          .noneMatch(name -> name.matches("dev/tarn/(netty|setup)/.*"));
    }
  }
}
