package dev.tarn.spring;

import static org.springframework.core.env.StandardEnvironment.SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME;

import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import java.util.List;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;
import org.springframework.core.env.PropertySource;

/** The properties that describe {@link NativeHeap#shared()}. */
final class SharedHeap {
  static final String NAME = "shared";

  private static final List<String> PROPERTIES =
      List.of("tarn.limit", "tarn.leak-tracking", "tarn.exit-on-exhaustion");

  private SharedHeap() {}

  /** Unlike a plain comparison, it does not make the shared heap for the sake of asking. */
  static boolean is(NativeHeap heap) {
    return heap.name().equals(NAME) && heap.equals(NativeHeap.shared());
  }

  static void configure(Settings settings) {
    String limit = settings.limit();
    boolean limited = limit != null && !limit.isBlank();
    if (!limited && settings.leakTracking() == null && settings.exitOnExhaustion() == null) {
      return;
    }
    NativeHeap.Builder builder = NativeHeap.sharedBuilder();
    if (limit != null && limited) {
      try {
        builder.limit(limit);
      } catch (IllegalArgumentException e) {
        throw new InvalidConfigurationPropertyValueException("tarn.limit", limit, e.getMessage());
      }
    }
    if (settings.leakTracking() != null) {
      builder.leakTracking(LeakTracking.valueOf(settings.leakTracking().name()));
    }
    if (settings.exitOnExhaustion() != null) {
      builder.exitOnExhaustion(settings.exitOnExhaustion());
    }
    builder.buildShared();
  }

  /**
   * Refuses these properties beside another heap, where they would seem to hold and would not. A
   * JVM flag gets only a warning, since it may be meant for the agent or for other applications.
   */
  static void refuseBeside(String bean, Environment environment) {
    String reason =
        "It sets the shared heap, but servers and clients use the bean '%s'.".formatted(bean)
            + " Set it on that heap's builder, or remove the bean";
    for (String name : PROPERTIES) {
      for (var source : ConfigurationPropertySources.get(environment)) {
        var property = source.getConfigurationProperty(ConfigurationPropertyName.of(name));
        if (property == null) {
          continue;
        }
        if (!(source.getUnderlyingSource() instanceof PropertySource<?> origin
            && origin.getName().equals(SYSTEM_PROPERTIES_PROPERTY_SOURCE_NAME))) {
          throw new InvalidConfigurationPropertyValueException(name, property.getValue(), reason);
        }
        LoggerFactory.getLogger(TarnAutoConfiguration.class).warn("-D{}: {}", name, reason);
      }
    }
  }
}
