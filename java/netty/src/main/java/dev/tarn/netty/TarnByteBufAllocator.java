package dev.tarn.netty;

import dev.tarn.HeapStats;
import dev.tarn.LeakTracking;
import dev.tarn.NativeHeap;
import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.Memory;
import dev.tarn.spi.OwnedBlocks;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.CompositeByteBuf;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetector.Level;
import io.netty.util.ResourceLeakDetectorFactory;
import org.jspecify.annotations.Nullable;

/**
 * A Netty allocator whose direct buffers are blocks of a {@link NativeHeap}.
 *
 * {@snippet :
 * bootstrap.childOption(ChannelOption.ALLOCATOR, TarnByteBufAllocator.DEFAULT);
 * }
 *
 * <p>Heap buffers are Java arrays. At Netty's {@code simple} leak detection level, the default, the
 * heap's own sampler picks the direct buffers that Netty's detector tracks. At any higher level,
 * with a detector of your own or under {@link LeakTracking#FULL}, Netty's is offered every buffer.
 */
public final class TarnByteBufAllocator extends AbstractByteBufAllocator
    implements ByteBufAllocatorMetricProvider {

  /** Netty's detector takes one offer in 128, so it declines this many once in 10^14 times. */
  private static final int MAX_OFFERS = 4096;

  /** Netty reads these settings once, as its buffer classes are initialized, and so does this. */
  private static final boolean CUSTOM_DETECTOR =
      System.getProperty("io.netty.customResourceLeakDetector") != null
          || System.getProperty("io.netty.leakDetection.samplingInterval") != null
          || ResourceLeakDetectorFactory.instance().getClass().getEnclosingClass()
              != ResourceLeakDetectorFactory.class;

  /** An allocator on {@link NativeHeap#shared()}. */
  public static final TarnByteBufAllocator DEFAULT = new TarnByteBufAllocator();

  private final NativeHeap heap;
  private final OwnedBlocks blocks;
  private final Origin unwatched;
  private final Tally heapBytes = new Tally();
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
    blocks = heap.owned();
    unwatched = new Origin(this, blocks, null);
    TarnByteBuf.initialize();
    ArrayCache.initialize();
    Utf8.initialize();
  }

  /** {@return the heap of its direct buffers} */
  public NativeHeap heap() {
    return heap;
  }

  @Override
  protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
    Level level = ResourceLeakDetector.getLevel();
    if (!CUSTOM_DETECTOR && (level == Level.SIMPLE || level == Level.DISABLED)) {
      long address = blocks.tryAllocate(initialCapacity, level == Level.SIMPLE);
      if (address > 0) {
        return new TarnByteBuf(unwatched, address, initialCapacity, maxCapacity);
      }
    }
    return newBufferSlowly(level, initialCapacity, maxCapacity);
  }

  private ByteBuf newBufferSlowly(Level level, int initialCapacity, int maxCapacity) {
    long address = blocks.allocate(initialCapacity);
    LeakWatch watch = level != Level.DISABLED ? blocks.watch("ByteBuf") : null;
    Origin origin = watch == null ? unwatched : new Origin(this, blocks, watch);
    ByteBuf buffer = new TarnByteBuf(origin, address, initialCapacity, maxCapacity);
    if (CUSTOM_DETECTOR || level != Level.SIMPLE || heap.leakTracking() == LeakTracking.FULL) {
      return toLeakAwareBuffer(buffer);
    }
    return watch != null ? tracked(buffer) : buffer;
  }

  /** Netty's leak listener and log then see it. Its detector has no public way but to be asked. */
  @SuppressWarnings("ReferenceEquality") // the same object is one that was declined
  private static ByteBuf tracked(ByteBuf buffer) {
    ByteBuf answer = buffer;
    for (int i = 0; i < MAX_OFFERS && answer == buffer; i++) {
      answer = toLeakAwareBuffer(buffer);
    }
    return answer;
  }

  @Override
  protected ByteBuf newHeapBuffer(int initialCapacity, int maxCapacity) {
    byte[] array = ArrayCache.take(initialCapacity, maxCapacity);
    return toLeakAwareBuffer(
        new TarnHeapByteBuf(this, heapBytes, array, initialCapacity, maxCapacity));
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

  /** Near the heap's limit it rounds up less, since its callers ask for all that it returns. */
  @Override
  public int calculateNewCapacity(int minNewCapacity, int maxCapacity) {
    return (int) blocks.affordable(minNewCapacity, wishFor(minNewCapacity, maxCapacity));
  }

  /** Above 4 MiB Netty adds 4 MiB at a time, which takes quadratic time if the block must move. */
  int wishFor(int minNewCapacity, int maxCapacity) {
    int usual = super.calculateNewCapacity(minNewCapacity, maxCapacity);
    boolean huge = minNewCapacity > 32 << 20;
    int wish = huge ? Math.clamp(minNewCapacity * 9L / 8, usual, maxCapacity) : usual;
    return Math.min(wish, Math.max(minNewCapacity, Memory.MAX_VIEW));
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
    return heapBytes.sum();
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
      return heapBytes.sum();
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
