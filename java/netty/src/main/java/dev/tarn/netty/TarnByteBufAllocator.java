package dev.tarn.netty;

import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetector.Level;
import org.jspecify.annotations.Nullable;

/**
 * A Netty allocator whose direct buffers are blocks of a {@link NativeHeap}.
 *
 * {@snippet :
 * bootstrap.childOption(ChannelOption.ALLOCATOR, TarnByteBufAllocator.DEFAULT);
 * }
 *
 * <p>Heap buffers come from a pool of Netty's. At Netty's {@code simple} leak detection level, the
 * default, the heap's own sampler stands in for Netty's; the other levels keep their meaning.
 */
public final class TarnByteBufAllocator extends AbstractByteBufAllocator
    implements ByteBufAllocatorMetricProvider {

  /** An allocator on {@link NativeHeap#shared()}. */
  public static final TarnByteBufAllocator DEFAULT = new TarnByteBufAllocator();

  private final NativeHeap heap;
  private final BlockAllocator raw;
  private final Origin unwatched;
  private final PooledByteBufAllocator arrays = newArrayPool();
  private final ByteBufAllocatorMetric metric = new Metric();

  /** An allocator on {@link NativeHeap#shared()}. */
  public TarnByteBufAllocator() {
    this(NativeHeap.shared());
  }

  /**
   * An allocator on a heap of your own.
   *
   * @param heap it stays the caller's to close
   */
  public TarnByteBufAllocator(NativeHeap heap) {
    super(true);
    this.heap = heap;
    raw = heap.raw();
    unwatched = new Origin(this, raw, null);
    TarnByteBuf.initialize();
  }

  private static PooledByteBufAllocator newArrayPool() {
    return new PooledByteBufAllocator(
        false,
        PooledByteBufAllocator.defaultNumHeapArena(),
        0,
        PooledByteBufAllocator.defaultPageSize(),
        PooledByteBufAllocator.defaultMaxOrder(),
        PooledByteBufAllocator.defaultSmallCacheSize(),
        PooledByteBufAllocator.defaultNormalCacheSize(),
        PooledByteBufAllocator.defaultUseCacheForAllThreads());
  }

  /** {@return the heap of its direct buffers} */
  public NativeHeap heap() {
    return heap;
  }

  @Override
  protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
    Level level = ResourceLeakDetector.getLevel();
    if (level == Level.SIMPLE || level == Level.DISABLED) {
      long address = raw.tryAllocate(initialCapacity, level == Level.SIMPLE);
      if (address > 0) {
        return new TarnByteBuf(unwatched, address, initialCapacity, maxCapacity);
      }
    }
    return newBufferSlowly(level, initialCapacity, maxCapacity);
  }

  private ByteBuf newBufferSlowly(Level level, int initialCapacity, int maxCapacity) {
    long address = raw.allocate(initialCapacity);
    LeakWatch watch = level == Level.SIMPLE ? raw.watch("ByteBuf") : null;
    Origin origin = watch == null ? unwatched : new Origin(this, raw, watch);
    ByteBuf buffer = new TarnByteBuf(origin, address, initialCapacity, maxCapacity);
    return level == Level.SIMPLE ? buffer : toLeakAwareBuffer(buffer);
  }

  @Override
  protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
    return arrays.heapBuffer(initialCapacity, maxCapacity);
  }

  // The base class prefers direct buffers only where it can free the JDK's, which ours are not.

  @Override
  public ByteBuf buffer() {
    return directBuffer();
  }

  @Override
  public ByteBuf buffer(int initialCapacity) {
    return directBuffer(initialCapacity);
  }

  @Override
  public ByteBuf buffer(int initialCapacity, int maxCapacity) {
    return directBuffer(initialCapacity, maxCapacity);
  }

  @Override
  public CompositeByteBuf compositeBuffer() {
    return compositeDirectBuffer();
  }

  @Override
  public CompositeByteBuf compositeBuffer(int maxNumComponents) {
    return compositeDirectBuffer(maxNumComponents);
  }

  /** Above 4 MiB Netty adds 4 MiB at a time, which takes quadratic time if the block must move. */
  @Override
  public int calculateNewCapacity(int minNewCapacity, int maxCapacity) {
    int usual = super.calculateNewCapacity(minNewCapacity, maxCapacity);
    boolean huge = minNewCapacity > 32 << 20;
    return huge ? Math.clamp(minNewCapacity * 9L / 8, usual, maxCapacity) : usual;
  }

  @Override
  public boolean isDirectBufferPooled() {
    return true;
  }

  /** Used direct memory is what the whole heap holds for blocks, live or free. */
  @Override
  public ByteBufAllocatorMetric metric() {
    return metric;
  }

  /** {@return the bytes that the heap's live blocks take} */
  public long pinnedDirectMemory() {
    return heap.stats().liveBytes();
  }

  /** {@return the bytes that this allocator's live heap buffers take} */
  public long pinnedHeapMemory() {
    return arrays.pinnedHeapMemory();
  }

  /**
   * Allocators on one heap serve the same memory. Micrometer tags an allocator by its hash code.
   */
  @Override
  public int hashCode() {
    return heap.hashCode();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TarnByteBufAllocator allocator && allocator.heap.equals(heap);
  }

  @Override
  public String toString() {
    return "TarnByteBufAllocator(" + heap.name() + ")";
  }

  private final class Metric implements ByteBufAllocatorMetric {
    @Override
    public long usedHeapMemory() {
      return arrays.metric().usedHeapMemory();
    }

    @Override
    public long usedDirectMemory() {
      HeapStats stats = heap.stats();
      return stats.committedBytes() - stats.metadataBytes();
    }

    @Override
    public String toString() {
      return "usedHeapMemory: " + usedHeapMemory() + "; usedDirectMemory: " + usedDirectMemory();
    }
  }
}
