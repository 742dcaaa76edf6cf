package dev.tarn.spi;

import dev.tarn.internal.events.Log;
import java.util.Locale;

/** Sizes and names as Tarn's own reports write them. */
public final class Text {
  private Text() {}

  /**
   * {@return a size such as {@code 12 B} or {@code 1.5 MiB}}
   *
   * @param bytes not negative
   */
  public static String size(long bytes) {
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes | 1)) / 10;
    return power == 0
        ? bytes + " B"
        : String.format(
            Locale.ROOT,
            "%.1f %siB",
            (double) bytes / Math.pow(1024, power),
            " KMGTPE".charAt(power));
  }

  /**
   * {@return the text with nothing in it that would start a line or steer a terminal}
   *
   * @param text a user's, such as the name of a heap
   */
  public static String printable(String text) {
    return Log.printable(text);
  }
}
