package dev.tarn.netty;

import dev.tarn.HeapStats;
import dev.tarn.Loan;
import dev.tarn.NativeHeap;
import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.Memory;
import dev.tarn.spi.OwnedBlocks;
import io.netty.buffer.AbstractByteBufAllocator;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetric;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.buffer.CompositeByteBuf;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetector.Level;
import io.netty.util.ResourceLeakDetectorFactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * A Netty allocator whose direct buffers are blocks of a {@link NativeHeap}.
 *
 * {@snippet :
 * bootstrap.childOption(ChannelOption.ALLOCATOR, TarnByteBufAllocator.DEFAULT);
 * }
 *
 * <p>Heap buffers are Java arrays. At Netty's {@code simple} leak detection level, the default, a
 * heap that makes over 750,000 buffers a second offers only some to Netty's detector. At any higher
 * level, or with a detector of your own, it offers all.
 */
public final class TarnByteBufAllocator extends AbstractByteBufAllocator
    implements ByteBufAllocatorMetricProvider {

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
  private final ByteBufAllocator face;
  private final Origin unwatched;

  /** The same, from the first buffer on. Benign race: a stale read sends a buffer the slow way. */
  private @Nullable Origin usual;

  /** Benign race: a guard sets it before it needs it, on each event loop. */
  private @Nullable Overseer overseer;

  private volatile boolean hasServed;

  /**
   * The JIT cannot inline through this. A quiet heap offers every buffer to its sampler, so the
   * slow path looks hot, and with it inside the fast one would be too large to be inlined itself.
   */
  private final MethodHandle slowly = findSlowPath();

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
    this(heap, null);
  }

  @SuppressWarnings("NullAway") // the origin only keeps this
  private TarnByteBufAllocator(NativeHeap heap, @Nullable ByteBufAllocator face) {
    super(true);
    this.heap = heap;
    this.face = face != null ? face : this;
    hasServed = face == null;
    blocks = heap.owned();
    unwatched = new Origin(blocks, new Origin.Owner(this, null), null);
    TarnByteBuf.initialize();
    ArrayCache.initialize();
    Utf8.initialize();
  }

  /** {@return the heap of its direct buffers} */
  public NativeHeap heap() {
    return heap;
  }

  /**
   * {@return an allocator on the shared heap that works for one of Netty's} This is for the agent.
   * Its figures are 0 until its first buffer.
   *
   * @param face what its direct buffers' {@code alloc()} returns
   */
  public static TarnByteBufAllocator behind(ByteBufAllocator face) {
    return new TarnByteBufAllocator(NativeHeap.shared(), face);
  }

  /**
   * {@return a direct buffer on the bytes of a {@code Buffer} or a node, with no copy} All are
   * readable, and its capacity is fixed.
   *
   * @param loan the buffer's last release closes it, so the bytes stay until Netty has written them
   */
  public ByteBuf wrap(Loan loan) {
    return toLeakAwareBuffer(new LoanedByteBuf(face, loan, loan.bytes()));
  }

  ByteBufAllocator face() {
    return face;
  }

  void oversee(Overseer guard) {
    overseer = guard;
  }

  static boolean reportsLeaks() {
    return ResourceLeakDetector.getLevel() != Level.DISABLED;
  }

  private static boolean nettySeesEveryBuffer() {
    Level level = ResourceLeakDetector.getLevel();
    return CUSTOM_DETECTOR || (level != Level.SIMPLE && level != Level.DISABLED);
  }

  @Override
  protected ByteBuf newDirectBuffer(int initialCapacity, int maxCapacity) {
    Origin origin = usual;
    long address =
        origin == null || nettySeesEveryBuffer() ? 0 : blocks.tryAllocate(initialCapacity);
    return origin != null && address > 0
        ? new TarnByteBuf(charged(origin, initialCapacity), address, initialCapacity, maxCapacity)
        : callSlowly(address, initialCapacity, maxCapacity);
  }

  private ByteBuf callSlowly(long ticket, int initialCapacity, int maxCapacity) {
    try {
      return (ByteBuf) slowly.invokeExact(this, ticket, initialCapacity, maxCapacity);
    } catch (Throwable e) {
      throw Sneaky.<RuntimeException>rethrow(e);
    }
  }

  private static MethodHandle findSlowPath() {
    try {
      return MethodHandles.lookup()
          .findVirtual(
              TarnByteBufAllocator.class,
              "newBufferSlowly",
              MethodType.methodType(ByteBuf.class, long.class, int.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("TarnByteBufAllocator is damaged", e);
    }
  }

  private Origin charged(Origin origin, int capacity) {
    Overseer guard = overseer;
    Payer payer = guard != null ? guard.payer(capacity) : null;
    return payer != null ? origin.chargedTo(payer, capacity) : origin;
  }

  /** Netty's detector is offered each of these, so that its log and its listener hear of leaks. */
  ByteBuf newBufferSlowly(long ticket, int initialCapacity, int maxCapacity) {
    if (usual == null) {
      hasServed = true;
      usual = unwatched;
    }
    long address = allocate(initialCapacity);
    LeakWatch watch = blocks.watch(Origin.KIND, address, initialCapacity, ticket, reportsLeaks());
    Origin origin = watch == null ? unwatched : new Origin(blocks, unwatched.owner(), watch);
    return toLeakAwareBuffer(
        new TarnByteBuf(charged(origin, initialCapacity), address, initialCapacity, maxCapacity));
  }

  private long allocate(int size) {
    Overseer guard = overseer;
    for (int attempt = 0; guard != null; attempt++) {
      long address = blocks.allocateIfRoom(size);
      if (address != 0) {
        return address;
      }
      if (!guard.makeRoom(size, attempt)) {
        break;
      }
    }
    return blocks.allocate(size);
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
    return hasServed ? heap.stats().liveBytes() : 0;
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
      return hasServed ? stats.committedBytes() - stats.metadataBytes() : 0;
    }

    @Override
    public String toString() {
      return "usedHeapMemory: " + usedHeapMemory() + "; usedDirectMemory: " + usedDirectMemory();
    }
  }
}
