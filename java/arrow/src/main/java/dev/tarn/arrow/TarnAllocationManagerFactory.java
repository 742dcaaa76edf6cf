package dev.tarn.arrow;

import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import org.apache.arrow.memory.AllocationManager;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.ReferenceManager;
import org.jspecify.annotations.Nullable;

/**
 * Gives an Arrow allocator blocks of a {@link NativeHeap}, aligned to 64 bytes as the Arrow format
 * recommends. At the heap's limit it throws Arrow's {@link OutOfMemoryException}.
 */
public final class TarnAllocationManagerFactory implements AllocationManager.Factory {
  private static final int ALIGNMENT = 64;

  /** Never freed, so it must not be a block of the heap. */
  private static final ArrowBuf EMPTY =
      new ArrowBuf(
          ReferenceManager.NO_OP, null, 0, Arena.global().allocate(0, ALIGNMENT).address());

  private final BlockAllocator raw;

  /**
   * Makes a factory on one heap.
   *
   * @param heap it stays the caller's to close
   */
  public TarnAllocationManagerFactory(NativeHeap heap) {
    raw = heap.raw();
  }

  @Override
  public AllocationManager create(BufferAllocator accountingAllocator, long size) {
    long address;
    try {
      address = raw.allocate(size, ALIGNMENT);
    } catch (HeapExhaustedError e) {
      throw new OutOfMemoryException(e.getMessage(), e);
    }
    try {
      return new Block(accountingAllocator, address, size);
    } catch (RuntimeException e) {
      raw.free(address); // the allocator was closed meanwhile
      throw e;
    }
  }

  @Override
  public ArrowBuf empty() {
    return EMPTY;
  }

  private final class Block extends AllocationManager {
    private final long address;
    private final long size;
    private final @Nullable LeakWatch watch;

    Block(BufferAllocator accountingAllocator, long address, long size) {
      super(accountingAllocator);
      this.address = address;
      this.size = size;
      watch = raw.watch("ArrowBuf", address);
    }

    @Override
    public long getSize() {
      return size;
    }

    @Override
    protected long memoryAddress() {
      return address;
    }

    @Override
    protected void release0() {
      if (watch != null) {
        watch.close();
      }
      raw.free(address);
    }
  }
}
