package dev.tarn.internal.report;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Writes JSON, since tarn-core brings no library with it. */
public final class Json {
  private Json() {}

  /**
   * Returns one line of ASCII, with keys in order. Whatever is no map, list, number or boolean
   * becomes a string.
   */
  public static String of(Object value) {
    return switch (value) {
      case Map<?, ?> map ->
          new TreeMap<Object, Object>(map)
              .entrySet().stream()
                  .map(each -> of(each.getKey()) + ":" + of(each.getValue()))
                  .collect(joining(",", "{", "}"));
      case List<?> list -> list.stream().map(Json::of).collect(joining(",", "[", "]"));
      case Number _, Boolean _ -> value.toString();
      default -> quote(value.toString());
    };
  }

  private static String quote(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (int i = 0; i < text.length(); i++) {
      char each = text.charAt(i);
      if (each < ' ' || each > '~' || each == '"' || each == '\\') {
        json.append("\\u").append(HexFormat.of().toHexDigits(each));
      } else {
        json.append(each);
      }
    }
    return json.append('"').toString();
  }
}
