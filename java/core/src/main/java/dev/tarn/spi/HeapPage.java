package dev.tarn.spi;

import dev.tarn.internal.report.Template;
import java.util.Map;

/**
 * The heap page, for a tool that has a heap's data and not the heap. The data is what {@code
 * HeapMap.toJson()} gives. The page needs no other file.
 */
public final class HeapPage {
  private HeapPage() {}

  /**
   * {@return a page that shows one moment}
   *
   * @param json a heap's data
   */
  public static String saved(String json) {
    return page("saved", json);
  }

  /**
   * {@return a page that keeps itself up to date by fetching its own address}
   *
   * @param json a heap's data
   */
  public static String live(String json) {
    return page("live", json);
  }

  private static String page(String mode, String json) {
    // Only a "<" can end a script element, and JSON has one only inside a string.
    return Template.fill("page.html", Map.of("mode", mode, "data", json.replace("<", "\\u003c")));
  }
}
