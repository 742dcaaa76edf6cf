package dev.tarn;

import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One block of a {@link NativeHeap}. Close it once, from any thread. */
public final class Buffer extends NativeBytes {
  private final RawAllocator raw;
  private final @Nullable LeakWatch watch;

  Buffer(RawAllocator raw, long address, long size, @Nullable LeakWatch watch) {
    super(address, size);
    this.raw = raw;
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

  @Override
  void dispose() {
    if (watch != null) {
      watch.close();
    }
    raw.free(address);
  }

  @Override
  public String toString() {
    return "Buffer(" + size + " bytes" + (isClosed() ? ", closed)" : ")");
  }
}
