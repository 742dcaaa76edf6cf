package dev.tarn.agent;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names of Tarn's settings. Their values are parsed by the code that uses them. */
final class Options {
  private static final String PREFIX = "tarn.";
  private static final String STARTERS_OWN = "tarn.heap";
  private static final List<String> SETTINGS =
      List.of("enabled", "limit", "guard", "leakTracking", "exitOnExhaustion", "native.dir");

  private Options() {}

  /** Turns {@code limit=64m,guard=false} into system properties. */
  static void apply(@Nullable String options) {
    if (options == null || options.isBlank()) {
      return;
    }
    for (String option : options.split(",", -1)) {
      String[] parts = option.split("=", 2);
      String setting = spelling(parts[0].strip());
      if (setting == null || parts.length < 2 || parts[1].isBlank()) {
        throw new IllegalArgumentException(
            "the agent's option '%s' is not NAME=VALUE with one of the names %s"
                .formatted(option, String.join(", ", SETTINGS)));
      }
      System.setProperty(PREFIX + setting, parts[1].strip());
    }
  }

  /**
   * Gives each setting its usual spelling, and warns of unknown ones. A misspelt limit would
   * otherwise be no limit, silently.
   */
  static void readProperties() {
    for (String property : System.getProperties().stringPropertyNames()) {
      if (!property.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
          || property.startsWith("tarn.agent")
          || property.equals(STARTERS_OWN)) {
        continue;
      }
      String setting = spelling(property);
      if (setting == null) {
        Console.warn(
            "the agent does not know -D%s. Its settings are tarn.%s"
                .formatted(property, String.join(", tarn.", SETTINGS)));
      } else {
        System.setProperty(PREFIX + setting, System.clearProperty(property));
      }
    }
  }

  /** The setting that is meant, in any case, with or without the prefix, dashes and underscores. */
  private static @Nullable String spelling(String name) {
    String bare = name.replace("-", "").replace("_", "");
    for (String setting : SETTINGS) {
      if (bare.equalsIgnoreCase(setting) || bare.equalsIgnoreCase(PREFIX + setting)) {
        return setting;
      }
    }
    return null;
  }
}
