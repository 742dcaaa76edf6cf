package dev.tarn.netty;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.tarn.spi.Memory;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Encodes text straight into a buffer. The JDK's encoder makes two arrays for text beyond Latin-1,
 * and Netty's goes through a ByteBuffer unless it may use Unsafe.
 */
final class Utf8 {
  static final int MAX_BYTES_PER_CHAR = 3;

  private static final ValueLayout.OfShort PAIR =
      JAVA_SHORT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  private Utf8() {}

  /** Runs the class's initializers now. The first text may be written deep in a call stack. */
  static void initialize() {}

  /** The JIT drops this loop for a string that is stored as Latin-1. */
  static boolean isLatin1(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) > 0xff) {
        return false;
      }
    }
    return true;
  }

  /**
   * Returns the bytes written, or -1 at a surrogate that has no partner. The caller has checked
   * that there is room for the most that the text could take.
   */
  static int write(String text, long address) {
    long at = address;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < 0x80) {
        putByte(at++, c);
      } else if (c < 0x800) {
        putPair(at, 0xc0 | c >> 6, follower(c));
        at += 2;
      } else if (!Character.isSurrogate(c)) {
        putPair(at, 0xe0 | c >> 12, follower(c >> 6));
        putByte(at + 2, follower(c));
        at += 3;
      } else if (Character.isHighSurrogate(c)) {
        int point = text.codePointAt(i);
        if (point == c) {
          return -1;
        }
        putPair(at, 0xf0 | point >> 18, follower(point >> 12));
        putPair(at + 2, follower(point >> 6), follower(point));
        at += 4;
      } else if (i == 0 || !Character.isHighSurrogate(text.charAt(i - 1))) {
        return -1;
      }
    }
    return (int) (at - address);
  }

  private static int follower(int bits) {
    return 0x80 | (bits & 0x3f);
  }

  private static void putByte(long address, int value) {
    Memory.ALL.set(JAVA_BYTE, Memory.bounded(address), (byte) value);
  }

  private static void putPair(long address, int first, int second) {
    Memory.ALL.set(PAIR, Memory.bounded(address), (short) (first | second << 8));
  }
}
