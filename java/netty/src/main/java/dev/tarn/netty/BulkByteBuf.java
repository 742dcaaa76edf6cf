package dev.tarn.netty;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.spi.Memory;
import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** Clearing, searching and encoding, by vector instructions where Netty's own are loops. */
abstract class BulkByteBuf extends InlinedByteBuf {
  /** For shorter text, Netty's loop is faster than an array and a copy. */
  private static final int MIN_ENCODED = 16;

  /** Bounds the array, which is garbage. */
  private static final int MAX_ENCODED = 64 * 1024;

  BulkByteBuf(long address, int maxCapacity) {
    super(address, maxCapacity);
  }

  @Override
  public final ByteBuf setZero(int index, int length) {
    if (length != 0) {
      checkIndex(index, length);
      Memory.zero(address + index, length);
    }
    return this;
  }

  @Override
  public final ByteBuf writeZero(int length) {
    if (length != 0) {
      ensureWritable(length);
      setZero(writerIndex(), length).writerIndex(writerIndex() + length);
    }
    return this;
  }

  @Override
  public final int indexOf(int fromIndex, int toIndex, byte value) {
    if (fromIndex < 0 || fromIndex >= toIndex || capacity() == 0) {
      return super.indexOf(fromIndex, toIndex, value);
    }
    checkIndex(fromIndex, toIndex - fromIndex);
    long start = address;
    long found = Memory.find(start + fromIndex, toIndex - fromIndex, value);
    return found != 0 ? (int) (found - start) : -1;
  }

  @Override
  public final int setCharSequence(int index, CharSequence text, Charset charset) {
    byte[] bytes = encode(text, charset);
    if (bytes == null) {
      return super.setCharSequence(index, text, charset);
    }
    setBytes(index, bytes);
    return bytes.length;
  }

  @Override
  public final int writeCharSequence(CharSequence text, Charset charset) {
    byte[] bytes = encode(text, charset);
    if (bytes == null) {
      return super.writeCharSequence(text, charset);
    }
    writeBytes(bytes);
    return bytes.length;
  }

  /**
   * Encodes UTF-8 by the JDK, or returns null. The two differ on surrogates that have no partner,
   * and callers size their frames by Netty's rules, so text with any surrogate is left to Netty.
   */
  private static byte @Nullable [] encode(CharSequence text, Charset charset) {
    boolean suits = text.length() >= MIN_ENCODED && text.length() <= MAX_ENCODED;
    if (!suits || !(text instanceof String string) || !charset.equals(UTF_8)) {
      return null;
    }
    for (int i = 0; i < string.length(); i++) {
      if (Character.isSurrogate(string.charAt(i))) {
        return null;
      }
    }
    return string.getBytes(UTF_8);
  }
}
