package dev.tarn.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.stream.ChunkedInput;
import org.jspecify.annotations.Nullable;

/** The letters a to z over and over, written piece by piece as the client takes them. */
final class Alphabet implements ChunkedInput<ByteBuf> {
  private static final byte[] PIECE = "abcdefghijklmnopqrstuvwxyz".repeat(2520).getBytes(US_ASCII);

  private final long length;
  private long written;

  Alphabet(long length) {
    this.length = length;
  }

  @Override
  public @Nullable ByteBuf readChunk(ByteBufAllocator allocator) {
    if (isEndOfInput()) {
      return null;
    }
    int count = (int) Math.min(PIECE.length, length - written);
    ByteBuf piece = allocator.directBuffer(count).writeBytes(PIECE, 0, count);
    written += count;
    return piece;
  }

  @Override
  @Deprecated
  @SuppressWarnings("InlineMeSuggester")
  public @Nullable ByteBuf readChunk(ChannelHandlerContext context) {
    return readChunk(context.alloc());
  }

  @Override
  public boolean isEndOfInput() {
    return written == length;
  }

  @Override
  public long length() {
    return length;
  }

  @Override
  public long progress() {
    return written;
  }

  @Override
  public void close() {}
}
