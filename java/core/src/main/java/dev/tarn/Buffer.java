package dev.tarn;

import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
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

  /** The address of the first byte, for native code. It is valid until this buffer is closed. */
  public long address() {
    requireOpen();
    return address;
  }

  /**
   * Returns these bytes as a segment with the scope of {@code arena}. The block stays allocated
   * until both this buffer and that arena are closed, so the segment never sees another user's
   * bytes.
   */
  public MemorySegment segment(Arena arena) {
    enter();
    try {
      return MemorySegment.ofAddress(address).reinterpret(size, arena, _ -> exit());
    } catch (RuntimeException | Error e) {
      exit();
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
