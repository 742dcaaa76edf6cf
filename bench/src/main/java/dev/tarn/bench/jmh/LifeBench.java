package dev.tarn.bench.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.bench.harness.Allocators;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One operation is a buffer's whole life: it is allocated, used in one way and released. */
@State(Scope.Thread)
public class LifeBench {
  static final Map<String, String> TEXTS =
      Map.of(
          "English", "The quick brown fox jumps over the lazy dog. ",
          "German", "Zwölf Boxkämpfer jagen Viktor über den Deich. ",
          "Russian", "Съешь же ещё этих мягких французских булок. ",
          "Chinese", "天地玄黄，宇宙洪荒。日月盈昃，辰宿列张。",
          "emoji", "Deployed 🚀 and all is green ✅ so far 🎉 ");

  @Param("tarn")
  public String contender;

  @Param("English")
  public String script;

  private ByteBufAllocator allocator;
  private String text;

  @Setup
  public void setUp() {
    allocator = Allocators.named(contender);
    text = TEXTS.getOrDefault(script, script).repeat(6);
  }

  /** As a transport does for each read. */
  @Benchmark
  public ByteBuffer nioView(Requests requests) {
    ByteBuf buffer = allocator.directBuffer(requests.nextSize());
    ByteBuffer view = buffer.internalNioBuffer(0, buffer.capacity());
    buffer.release();
    return view;
  }

  @Benchmark
  public ByteBuf retainedSlice(Requests requests) {
    ByteBuf buffer = allocator.directBuffer(requests.nextSize()).writeLong(1);
    return readAndRelease(buffer, buffer.retainedSlice());
  }

  @Benchmark
  public ByteBuf retainedDuplicate(Requests requests) {
    ByteBuf buffer = allocator.directBuffer(requests.nextSize()).writeLong(1);
    return readAndRelease(buffer, buffer.retainedDuplicate());
  }

  private static ByteBuf readAndRelease(ByteBuf parent, ByteBuf derived) {
    parent.release();
    derived.setLong(0, derived.readLong() + 1).release();
    return derived;
  }

  @Benchmark
  public ByteBuf heap(Requests requests) {
    ByteBuf buffer = allocator.heapBuffer(requests.nextSize()).writeByte(1);
    buffer.release();
    return buffer;
  }

  @Benchmark
  public CharSequence text() {
    ByteBuf buffer = allocator.directBuffer(1024);
    CharSequence read = buffer.readCharSequence(buffer.writeCharSequence(text, UTF_8), UTF_8);
    buffer.release();
    return read;
  }
}
