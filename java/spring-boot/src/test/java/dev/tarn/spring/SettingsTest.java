package dev.tarn.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.testing.Forked;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.json.JsonParserFactory;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ClassPathResource;

class SettingsTest {
  @ImportAutoConfiguration(TarnAutoConfiguration.class)
  static class Plain {}

  @Configuration
  @ConditionalOnTarn
  static class OwnHeap {
    @Bean
    NativeHeap heap() {
      return NativeHeap.builder().name("web").limit("512m").build();
    }
  }

  static class Twins {
    @Bean
    NativeHeap first() {
      return NativeHeap.builder().name("twin").limit("8m").build();
    }

    @Bean
    NativeHeap second() {
      return NativeHeap.builder().name("twin").limit("16m").build();
    }
  }

  static class PrimaryHeap {
    @Bean
    @Primary
    NativeHeap third() {
      return NativeHeap.builder().limit("32m").build();
    }
  }

  private static ConfigurableApplicationContext start(List<Class<?>> beans, String... arguments) {
    return new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
        .sources(Plain.class)
        .web(WebApplicationType.NONE)
        .bannerMode(Banner.Mode.OFF)
        .run(arguments);
  }

  private static NativeHeap served(ConfigurableApplicationContext context) {
    return context.getBean(TarnByteBufAllocator.class).heap();
  }

  @ParameterizedTest
  @CsvSource({"64m,64", "65MB,65", "66 MiB,66", "1gb,1024", "70254592,67"})
  void theLimitIsReadAsPeopleTypeIt(String limit, long mebibytes) {
    try (var context = start(List.of(), "--tarn.limit=" + limit)) {
      assertThat(served(context)).isSameAs(NativeHeap.shared());
      assertThat(served(context).stats().limitBytes()).isEqualTo(mebibytes << 20);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tarn.limit=plenty",
        "tarn.limit=64",
        "tarn.limt=64m",
        "tarn.native.directory=/tmp",
        "tarn.guard=perhaps",
        "tarn.leak-tracking=some",
        "tarn.heap=missing"
      })
  void aBadSettingIsRefusedByName(String setting) {
    assertThatThrownBy(() -> start(List.of(), "--" + setting))
        .hasStackTraceContaining(setting.substring(0, setting.indexOf('=')));
  }

  @ParameterizedTest
  @ValueSource(strings = {"limit=1g", "leak-tracking=sampled", "exit-on-exhaustion=false"})
  void aSettingOfTheSharedHeapIsRefusedBesideAnotherHeap(String setting) {
    assertThatThrownBy(() -> start(List.of(OwnHeap.class), "--tarn." + setting))
        .hasMessageContainingAll("tarn." + setting.substring(0, setting.indexOf('=')), "'heap'");
  }

  @Test
  void aJvmFlagBesideAnotherHeapGetsAWarning() throws Exception {
    String log =
        Forked.run(
            () -> {
              try (var context = start(List.of(OwnHeap.class))) {
                assertThat(served(context).stats().limitBytes()).isEqualTo(512 << 20);
              }
            },
            "-Dtarn.limit=1g");
    assertThat(log).contains("-Dtarn.limit: It sets the shared heap");
  }

  @Test
  void yamlSetsTheSharedHeapAndOneLineTellsOfIt(@TempDir Path directory) throws Exception {
    String yaml =
        Files.writeString(
                directory.resolve("application.yml"),
                """
                tarn:
                  limit: 64m
                  leakTracking: off
                  guard: off
                  native.dir: %s
                """
                    .formatted(directory))
            .toString();
    String log =
        Forked.run(
            () -> {
              try (var context = start(List.of(), "--spring.config.location=" + yaml)) {
                assertThat(served(context).leakTracking()).isEqualTo(LeakTracking.OFF);
                assertThat(Files.readString(Path.of("/proc/self/maps")))
                    .contains(Path.of(yaml).getParent().toString());
              }
            });
    assertThat(log)
        .containsOnlyOnce(
            "TarnByteBufAllocator(shared), with a limit of 64.0 MiB and the overload guard off");
  }

  @Test
  void exhaustionCanEndTheJvm() {
    assertThatThrownBy(
            () ->
                Forked.run(
                    () -> {
                      var context = start(List.of(), "--tarn.exit-on-exhaustion=true");
                      served(context).allocate(1L << 40).close();
                    }))
        .hasMessageContaining("but was: 3");
  }

  @Test
  void whereTarnIsOffTheApplicationsOwnHeapIsLeftOut() {
    try (var context = start(List.of(OwnHeap.class), "--tarn.enabled=false", "--tarn.limit=1g")) {
      assertThat(context.getBeansOfType(NativeHeap.class)).isEmpty();
    }
  }

  @Test
  void ofSeveralHeapsTheNamedOrThePrimaryOneServesAndAllHaveMeters() {
    List<Class<?>> three = List.of(Twins.class, PrimaryHeap.class);
    try (var context = start(three, "--tarn.heap=second")) {
      assertThat(served(context)).isSameAs(context.getBean("second"));
    }
    try (var context = start(List.of(Twins.class))) {
      assertThat(served(context)).isSameAs(NativeHeap.shared());
    }
    try (var context = start(three)) {
      assertThat(served(context)).isSameAs(context.getBean("third"));
      var registry = new SimpleMeterRegistry();
      context.getBeanProvider(MeterBinder.class).forEach(binder -> binder.bindTo(registry));
      assertThat(registry.get("tarn.memory.limit").gauges())
          .map(limit -> (int) limit.value() >> 20)
          .containsExactlyInAnyOrder(8, 16, 32);
      assertThat(registry.get("tarn.memory.outside").gauges()).hasSize(1);
    }
  }

  @Test
  void theMetadataHasEverySettingWithItsDefault() throws Exception {
    var own = Settings.class.getProtectionDomain().getCodeSource().getLocation();
    String json;
    try (var starter = new URLClassLoader(new URL[] {own}, null)) {
      json =
          new ClassPathResource("META-INF/spring-configuration-metadata.json", starter)
              .getContentAsString(UTF_8);
    }
    List<Map<?, ?>> settings =
        ((List<?>) JsonParserFactory.getJsonParser().parseMap(json).get("properties"))
            .stream()
                .<Map<?, ?>>map(each -> (Map<?, ?>) each)
                .filter(each -> each.get("name").toString().startsWith("tarn."))
                .toList();
    assertThat(settings).hasSameSizeAs(Settings.class.getRecordComponents());
    var environment = new StandardEnvironment();
    Settings defaults = Settings.of(environment);
    var values = new HashMap<String, Object>();
    for (Map<?, ?> setting : settings) {
      Object value = setting.get("defaultValue");
      values.put(setting.get("name").toString(), value != null ? value : "text");
    }
    environment.getPropertySources().addFirst(new MapPropertySource("all", values));
    assertThat(Settings.of(environment))
        .hasNoNullFieldsOrProperties()
        .returns(defaults.enabled(), Settings::enabled)
        .returns(defaults.guard(), Settings::guard);
  }
}
