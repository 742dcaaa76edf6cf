package dev.tarn.spring;

import dev.tarn.NativeHeap;
import dev.tarn.setup.Platform;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.Name;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.Environment;

/**
 * The {@code tarn.*} properties, which spring-configuration-metadata.json describes. They are bound
 * on every JDK, so no component has one of Tarn's own types.
 */
record Settings(
    @DefaultValue("true") boolean enabled,
    @DefaultValue("true") boolean guard,
    @Nullable String limit,
    @Nullable Tracking leakTracking,
    @Nullable Boolean exitOnExhaustion,
    @Nullable String heap,
    @Name("native") @DefaultValue Library library) {

  /** An enum, because YAML reads {@code off} as false, which Spring maps back only for enums. */
  enum Tracking {
    OFF,
    SAMPLED,
    FULL
  }

  record Library(@Nullable String dir) {}

  /** It refuses unknown keys, except among system properties and environment variables. */
  static Settings of(Environment environment) {
    var strict =
        new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
    return Binder.get(environment).bindOrCreate("tarn", Bindable.of(Settings.class), strict);
  }

  static boolean underAgent() {
    return System.getProperty("tarn.agent") != null;
  }

  /**
   * Passes on the settings that Tarn reads as system properties, and loads the native library if
   * Tarn is to run. Idempotent.
   *
   * @return null, or why Tarn is off
   */
  @Nullable String switchOn() {
    if (library.dir != null) {
      System.setProperty("tarn.native.dir", library.dir);
    }
    if (underAgent()) {
      System.setProperty("tarn.enabled", Boolean.toString(enabled));
      System.setProperty("tarn.guard", Boolean.toString(guard));
    }
    String why = enabled ? Platform.whyUnsupported() : "tarn.enabled is false";
    if (why != null) {
      return why;
    }
    Throwable failure = NativeHeap.unavailabilityCause();
    return failure != null ? failure.toString() : null;
  }
}
