package dev.tarn;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Settings as people type them. */
final class Settings {
  /** Room for a heap's first metadata and a block of any small class. */
  private static final long MIN_LIMIT = 1 << 20;

  // Compiled at each use, since this class must have no initializer; see Startup.
  private static final String SIZE = "(\\d+(?:_\\d+)*(?:\\.\\d+)?)\\h*(?:([kmgt])i?b?|b|bytes?)?";
  private static final String PADDING = "^[\\s\\h\"']+|[\\s\\h\"']+$";

  private Settings() {}

  static NativeHeap.Builder fromSystemProperties(NativeHeap.Builder builder) {
    for (String property : System.getProperties().stringPropertyNames()) {
      String value = System.getProperty(property, "");
      if (property.regionMatches(true, 0, "tarn.", 0, 5)) {
        try {
          set(builder, property.toLowerCase(Locale.ROOT).replace("-", "").replace("_", ""), value);
        } catch (IllegalArgumentException e) {
          throw new IllegalArgumentException(
              "-D%s=%s: %s".formatted(property, value, e.getMessage()), e);
        }
      }
    }
    return builder;
  }

  private static void set(NativeHeap.Builder builder, String name, String value) {
    if (name.equals("tarn.exitonexhaustion")) {
      builder.exitOnExhaustion(parseSwitch(value));
    } else if (name.equals("tarn.limit") && !value.isBlank()) {
      builder.limit(value);
    } else if (name.equals("tarn.leaktracking") && !value.isBlank()) {
      builder.leakTracking(parseLeakTracking(value));
    }
  }

  static long checkLimit(long bytes) {
    if (bytes < MIN_LIMIT) {
      throw new IllegalArgumentException(
          "A limit of " + bytes + " bytes is below the least that works, 1 MiB (1m)");
    }
    return bytes;
  }

  private static boolean parseSwitch(String text) {
    return switch (clean(text)) {
      case "", "true", "on", "yes", "1" -> true;
      case "false", "off", "no", "0" -> false;
      default -> throw new IllegalArgumentException("'%s' is not true or false".formatted(text));
    };
  }

  /** Units are powers of 1,024, as in the JVM's own flags. */
  static long parseSize(String text) {
    Matcher size = Pattern.compile(SIZE).matcher(clean(text));
    if (!size.matches()) {
      throw new IllegalArgumentException(
          "'%s' is not a size; write it like 512m, 512 MiB or 1.5g".formatted(text));
    }
    int shift = size.group(2) == null ? 0 : 10 * ("kmgt".indexOf(size.group(2)) + 1);
    BigInteger bytes =
        new BigDecimal(size.group(1).replace("_", ""))
            .multiply(BigDecimal.valueOf(1L << shift))
            .toBigInteger();
    if (bytes.bitLength() >= Long.SIZE) {
      throw new IllegalArgumentException("'%s' is more than 2^63 - 1 bytes".formatted(text));
    }
    return bytes.longValue();
  }

  static LeakTracking parseLeakTracking(String text) {
    return switch (clean(text)) {
      case "off" -> LeakTracking.OFF;
      case "sampled" -> LeakTracking.SAMPLED;
      case "full" -> LeakTracking.FULL;
      default ->
          throw new IllegalArgumentException(
              "'%s' is not a leak tracking mode; use off, sampled or full".formatted(text));
    };
  }

  /** The JVM's maximum direct memory, which unless set is its maximum heap size. */
  static long defaultLimit() {
    long flag = tarn_h.tarn_max_direct_memory();
    return Math.max(MIN_LIMIT, flag > 0 ? flag : Runtime.getRuntime().maxMemory());
  }

  private static String clean(String text) {
    return text.replaceAll(PADDING, "").toLowerCase(Locale.ROOT);
  }
}
