package dev.tarn.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Joins this package's resources into one text. */
public final class Template {
  private Template() {}

  /**
   * Returns a resource with each {@code {{name}}} replaced by that value, or else by the resource
   * of that name. What is put in is not searched again.
   */
  public static String fill(String resource, Map<String, String> values) {
    return Pattern.compile("\\{\\{(.+?)}}")
        .matcher(read(resource))
        .replaceAll(
            found -> {
              String value = values.get(found.group(1));
              return Matcher.quoteReplacement(value != null ? value : read(found.group(1)));
            });
  }

  private static String read(String resource) {
    try (InputStream in = Template.class.getResourceAsStream(resource)) {
      if (in == null) {
        throw new FileNotFoundException("Tarn's jar lacks the heap page's " + resource);
      }
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
