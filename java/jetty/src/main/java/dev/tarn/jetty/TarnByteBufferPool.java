package dev.tarn.jetty;

import dev.tarn.Buffer;
import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import java.util.Objects;
import org.eclipse.jetty.io.ArrayByteBufferPool;
import org.eclipse.jetty.io.ByteBufferPool;
import org.eclipse.jetty.io.Retainable;
import org.eclipse.jetty.io.RetainableByteBuffer;

/**
 * A pool for Jetty 12.1 whose direct buffers are blocks of a {@link NativeHeap}. Heap buffers come
 * from Jetty's own pool. Any thread may call any method.
 *
 * {@snippet :
 * Server server = new Server(null, null, new TarnByteBufferPool(NativeHeap.shared()));
 * }
 */
public final class TarnByteBufferPool implements ByteBufferPool {
  private final NativeHeap heap;
  private final ByteBufferPool arrays = new ArrayByteBufferPool();

  /**
   * Makes a pool on one heap.
   *
   * @param heap it stays the caller's to close
   */
  public TarnByteBufferPool(NativeHeap heap) {
    this.heap = Objects.requireNonNull(heap, "heap");
  }

  /**
   * {@inheritDoc}
   *
   * @throws HeapExhaustedError if a direct buffer does not fit under the heap's limit
   */
  @Override
  public RetainableByteBuffer.Mutable acquire(int size, boolean direct) {
    if (!direct) {
      return arrays.acquire(size, false);
    }
    Buffer block = heap.allocateUninitialized(size);
    try {
      return new Lease(this, block);
    } catch (RuntimeException | Error e) {
      block.close();
      throw e;
    }
  }

  /** Drops the pooled arrays. The heap returns its own free memory by itself. */
  @Override
  public void clear() {
    arrays.clear();
  }

  @Override
  public String toString() {
    return "TarnByteBufferPool(" + heap.name() + ")";
  }

  /** As a {@code Pooled} buffer, it takes its copies from the pool too. */
  private static final class Lease extends RetainableByteBuffer.Pooled {
    Lease(ByteBufferPool pool, Buffer block) {
      super(pool, block.asByteBuffer().limit(0), new Count(block)); // Jetty expects it empty
    }
  }

  /** Slices share it, so the block lives as long as any of them. */
  private static final class Count extends Retainable.ReferenceCounter {
    private final Buffer block;

    Count(Buffer block) {
      this.block = block;
    }

    @Override
    public boolean release() {
      boolean last = super.release();
      if (last) {
        block.close();
      }
      return last;
    }
  }
}
