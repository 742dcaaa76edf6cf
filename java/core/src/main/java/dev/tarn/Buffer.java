package dev.tarn;

import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One block of a {@link NativeHeap}. Close it once, from any thread. */
public final class Buffer extends NativeBytes {
  /** A watched buffer is freed without its size, as one with a larger alignment must be. */
  static final LeakWatch UNSIZED = () -> {};

  private final OwnedAllocator blocks;
  private final @Nullable LeakWatch watch;

  Buffer(OwnedAllocator blocks, long address, long size, @Nullable LeakWatch watch) {
    super(address, size);
    this.blocks = blocks;
    this.watch = watch;
  }

  /**
   * {@return the address of the first byte, for native code} It is valid until this buffer is
   * closed.
   */
  public long address() {
    requireOpen();
    return address;
  }

  /**
   * {@return these bytes as a segment} The block stays allocated until both this buffer and the
   * arena are closed, so the segment never sees another user's bytes.
   *
   * @param arena whose scope the segment gets
   */
  public MemorySegment segment(Arena arena) {
    // The JDK may fail after it has taken the cleanup action, so both may come to end the loan.
    AtomicBoolean ended = new AtomicBoolean();
    Consumer<MemorySegment> endLoan =
        _ -> {
          if (!ended.getAndSet(true)) {
            exit();
          }
        };
    enter();
    try {
      return MemorySegment.ofAddress(address).reinterpret(size, arena, endLoan);
    } catch (RuntimeException | Error e) {
      endLoan.accept(MemorySegment.NULL);
      throw e;
    }
  }

  /**
   * {@return a new view of these bytes that any thread may use} Nothing stops its use once this
   * buffer is closed, when the bytes may be another user's. {@link #segment} does.
   *
   * @throws IllegalStateException if this buffer is closed, or too large for a {@code ByteBuffer}
   */
  public ByteBuffer asByteBuffer() {
    return view();
  }

  /**
   * {@return these bytes, for code that outlasts this handle} The block stays until both are
   * closed.
   *
   * @throws IllegalStateException as {@link #asByteBuffer} does
   */
  public Loan borrow() {
    return new Loan(this);
  }

  @Override
  void dispose() {
    if (watch == null) {
      blocks.free(address, size);
    } else {
      watch.close();
      blocks.free(address);
    }
  }

  @Override
  public String toString() {
    return "Buffer(" + size + " bytes" + (isClosed() ? ", closed)" : ")");
  }
}
