package dev.tarn;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * One block of a {@link NativeHeap}. Close it once, from any thread. Handles are never pooled, so a
 * closed one cannot reach the block's next user.
 */
public final class Buffer extends NativeBytes {
  private static final int CLOSED = Integer.MIN_VALUE;
  private static final VarHandle STATE =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "state", VarHandle.class, Buffer.class, int.class);

  private final RawAllocator raw;
  private final long address;
  private final long size;
  private final @Nullable LeakWatch watch;

  /** CLOSED, plus the number of open arenas lent to. Whoever makes it exactly CLOSED frees. */
  private int state;

  Buffer(RawAllocator raw, long address, long size, @Nullable LeakWatch watch) {
    this.raw = raw;
    this.address = address;
    this.size = size;
    this.watch = watch;
  }

  @Override
  public long size() {
    return size;
  }

  /** The address of the first byte, for native code. It is valid until this buffer is closed. */
  public long address() {
    return start();
  }

  @Override
  long start() {
    if (state < 0) {
      throw closed();
    }
    return address;
  }

  /**
   * Returns these bytes as a segment with the scope of {@code arena}. The block stays allocated
   * until both this buffer and that arena are closed, so the segment never sees another user's
   * bytes.
   */
  public MemorySegment segment(Arena arena) {
    addWhileOpen(1);
    try {
      return MemorySegment.ofAddress(address).reinterpret(size, arena, _ -> endLoan());
    } catch (RuntimeException | Error e) {
      endLoan();
      throw e;
    }
  }

  /**
   * Frees the block, or leaves that to the last arena that it is lent to. Lock-free.
   *
   * @throws IllegalStateException if this buffer is already closed
   */
  @Override
  public void close() {
    int loans = addWhileOpen(CLOSED);
    if (watch != null) {
      watch.close();
    }
    if (loans == 0) {
      raw.free(address);
    }
  }

  private int addWhileOpen(int amount) {
    while (true) {
      int seen = (int) STATE.getOpaque(this);
      if (seen < 0) {
        throw closed();
      }
      if (STATE.compareAndSet(this, seen, Math.addExact(seen, amount))) {
        return seen;
      }
    }
  }

  private void endLoan() {
    if ((int) STATE.getAndAdd(this, -1) == CLOSED + 1) {
      raw.free(address);
    }
  }

  private static IllegalStateException closed() {
    return new IllegalStateException("This buffer is already closed");
  }

  @Override
  public String toString() {
    return "Buffer(" + size + " bytes" + (state < 0 ? ", closed)" : ")");
  }
}
