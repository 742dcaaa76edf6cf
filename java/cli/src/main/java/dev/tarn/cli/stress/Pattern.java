package dev.tarn.cli.stress;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Bytes that depend on a key and on their offset: all of a block's first 128 bytes, its last eight,
 * and a word in every KiB, so that a shared or purged page shows.
 */
record Pattern(long key, long size) {
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final long DENSE = 128;
  private static final long STRIDE = 1024;

  /** What a zeroed block holds. */
  static Pattern zeros(long size) {
    return new Pattern(0, size);
  }

  void write(long address) {
    walk(address, true);
  }

  void verify(long address) {
    walk(address, false);
  }

  private void walk(long address, boolean write) {
    long last = size - Long.BYTES;
    if (last < 0) {
      for (long offset = 0; offset < size; offset++) {
        if (write) {
          ALL.set(JAVA_BYTE, address + offset, (byte) key);
        }
        expect(address, offset, ALL.get(JAVA_BYTE, address + offset), (byte) key);
      }
      return;
    }
    for (long offset = 0; offset + Long.BYTES <= last; offset += offset < DENSE ? 8 : STRIDE) {
      word(address, offset, write);
    }
    word(address, last, write);
  }

  private void word(long address, long offset, boolean write) {
    long value = key * (2 * offset + 1);
    if (write) {
      ALL.set(JAVA_LONG_UNALIGNED, address + offset, value);
    } else {
      expect(address, offset, ALL.get(JAVA_LONG_UNALIGNED, address + offset), value);
    }
  }

  private void expect(long address, long offset, long found, long expected) {
    if (found != expected) {
      throw new AssertionError(
          "The %d-byte block at 0x%x holds 0x%x at offset %d, not 0x%x"
              .formatted(size, address, found, offset, expected));
    }
  }
}
