package dev.tarn.internal.ffi;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Makes ByteBuffers over native memory. One from a segment takes two objects and keeps both. A
 * slice of a window that is already there takes one.
 */
public final class Views {
  /** The largest ByteBuffer that the JDK makes over a segment. */
  public static final int MAX_LENGTH = Integer.MAX_VALUE - 8;

  /** A window starts at a multiple of this, and reaches half as far again. */
  private static final int STRIDE = 1 << 30;

  private static final int REACH = STRIDE + STRIDE / 2;

  /** Benign race: a window's fields are final, and nobody moves its buffer's position. */
  private static final @Nullable Window[] WINDOWS = new Window[256];

  private record Window(long start, ByteBuffer bytes) {}

  private Views() {}

  public static ByteBuffer of(long address, int length) {
    if (length > REACH - STRIDE) {
      return Bytes.ALL.asSlice(address, length).asByteBuffer();
    }
    long start = address & -STRIDE;
    int slot = (int) (address >>> 30) & (WINDOWS.length - 1);
    Window window = WINDOWS[slot];
    if (window == null || window.start != start) {
      window = new Window(start, Bytes.ALL.asSlice(start, REACH).asByteBuffer());
      WINDOWS[slot] = window;
    }
    return window.bytes.slice((int) (address - start), length);
  }
}
