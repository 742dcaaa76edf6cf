package dev.tarn;

import dev.tarn.internal.cycles.Outcome;
import dev.tarn.internal.ffi.NativeHandles;
import dev.tarn.internal.ffi.NativeLibrary;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.internal.policy.ControlThread;
import dev.tarn.internal.policy.Governor;
import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Off-heap memory with its own limit and figures. Memory that stays free for a few seconds goes
 * back to the OS by itself. Any thread may call any method.
 *
 * {@snippet :
 * try (Buffer buffer = NativeHeap.shared().allocate(4096)) {
 *   buffer.setLong(0, 42);
 * }
 * }
 */
public final class NativeHeap implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NativeHeap.class);
  private static final AtomicInteger UNNAMED = new AtomicInteger();
  private static volatile @Nullable NativeHeap shared;

  private final String name;
  private final long limit;
  private final NativeHandles handles;
  private final Governor governor;
  private final Refusals refusals;
  private final RawAllocator raw;

  private final Object lifecycle = new Object();
  private volatile boolean closed;
  private volatile NativeStats finalStats = NativeStats.NONE;
  private volatile @Nullable Future<?> ticks;
  private volatile @Nullable NodeSpace nodes;

  private NativeHeap(String name, long limit, LeakTracking leakTracking) {
    NativeLibrary.require();
    this.name = name;
    this.limit = limit;
    handles = new NativeHandles(tarn_h.tarn_heap_open(limit));
    refusals = new Refusals(name, handles, limit);
    long handle = refusals.opened(handles.blockHeap());
    governor = new Governor(name, handles, limit);
    raw = new RawAllocator(handle, this, governor, refusals, leakTracking);
    LOG.debug("Opened heap '{}': limit {} bytes, leak tracking {}", name, limit, leakTracking);
  }

  /**
   * Returns the process-wide heap, which is made on first use from the system properties {@code
   * tarn.limit} and {@code tarn.leakTracking}. Closing it does nothing.
   */
  public static NativeHeap shared() {
    NativeHeap heap = shared;
    return heap != null ? heap : makeShared();
  }

  private static synchronized NativeHeap makeShared() {
    NativeHeap heap = shared;
    if (heap == null) {
      Builder builder = builder().name("shared");
      Settings.ifSet("tarn.limit", builder::limit);
      Settings.ifSet(
          "tarn.leakTracking", mode -> builder.leakTracking(Settings.parseLeakTracking(mode)));
      heap = builder.build();
      shared = heap;
    }
    return heap;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** Whether the native library works here. Never throws. */
  public static boolean isAvailable() {
    return unavailabilityCause() == null;
  }

  /** Why the native library does not work here, or null if it does. Never throws. */
  public static @Nullable Throwable unavailabilityCause() {
    return NativeLibrary.failure();
  }

  public String name() {
    return name;
  }

  /**
   * Returns {@code size} zeroed bytes.
   *
   * @throws HeapExhaustedError if they do not fit under the limit
   */
  public Buffer allocate(long size) {
    return allocate(size, 1);
  }

  /** Like {@link #allocate(long)}, at a multiple of {@code alignment}: a power of two to 2 MiB. */
  public Buffer allocate(long size, long alignment) {
    return wrap(raw.allocateZeroed(size, alignment), size);
  }

  /** Like {@link #allocate(long)}, but the bytes are whatever their last user left. */
  public Buffer allocateUninitialized(long size) {
    long address = raw.tryAllocate(size, true);
    return address > 0 ? new Buffer(raw, address, size, null) : wrap(raw.allocate(size), size);
  }

  private Buffer wrap(long address, long size) {
    LeakWatch watch = raw.watch("Buffer");
    return new Buffer(raw, address, size, watch);
  }

  /** Like {@link Arena#ofConfined()}, with memory from this heap. */
  public Arena confinedArena() {
    requireOpen();
    return new HeapArena.Confined(raw);
  }

  /** Like {@link Arena#ofShared()}, and as costly to close: tens of microseconds. */
  public Arena sharedArena() {
    requireOpen();
    return new HeapArena.Shared(raw);
  }

  /** Blocks by address, for adapters. */
  public RawAllocator raw() {
    return raw;
  }

  /**
   * Returns the only handle on a new node, with empty slots and a zeroed payload.
   *
   * @throws HeapExhaustedError if it does not fit under the limit even after a collection
   */
  public Node newNode(int slots, long payloadSize) {
    NodeSpace.checkSlotCount(slots);
    requireOpen();
    return nodeSpace().newNode(slots, payloadSize);
  }

  NodeSpace nodeSpace() {
    NodeSpace space = nodes;
    return space != null ? space : makeNodeSpace();
  }

  private NodeSpace makeNodeSpace() {
    synchronized (lifecycle) {
      requireOpen();
      NodeSpace space = nodes;
      if (space == null) {
        long headers = refusals.opened(handles.openNodeHeap());
        space =
            new NodeSpace(
                this,
                handles,
                new RawAllocator(headers, this, governor, refusals, LeakTracking.OFF));
        nodes = space;
        startTicking();
      }
      return space;
    }
  }

  /**
   * Frees every node that is unreachable now. Collections also run by themselves; this is for tests
   * and for the moment after a large graph was dropped. Other threads are not stopped.
   */
  public CollectionStats collect() {
    requireOpen();
    NodeSpace space = nodes;
    return CollectionStats.of(space != null ? space.collector.collect() : Outcome.NONE);
  }

  boolean collectIfAnyNodes() {
    NodeSpace space = nodes;
    if (space != null) {
      space.collector.collect();
    }
    return space != null;
  }

  /** Gives every free page back to the OS now, and returns their bytes. */
  public long trim() {
    requireOpen();
    return governor.trim();
  }

  /** Takes no lock, and works on a closed heap too. */
  public HeapStats stats() {
    NativeStats blocks =
        Objects.requireNonNullElse(NativeStats.read(handles.blockHeap()), finalStats);
    NativeStats headers = NativeStats.readOrNone(handles.nodeHeap());
    NativeStats total = blocks.plus(headers);
    long liveBytes = Math.min(blocks.liveBytes(), total.liveBytes());
    NodeSpace space = nodes;
    return new HeapStats(
        blocks.allocations(),
        blocks.frees(),
        blocks.allocatedBytes(),
        liveBytes,
        space != null ? space.liveNodes(headers) : 0,
        total.committedBytes(),
        total.metadataBytes() + total.liveBytes() - liveBytes,
        limit,
        total.returnedBytes(),
        total.purges(),
        refusals.failures(),
        raw.sampler.leaks(),
        total.remoteFrees(),
        total.orphans(),
        total.adoptions(),
        total.takeovers(),
        CollectionStats.of(space != null ? space.collector.totals() : Outcome.NONE));
  }

  /** Returns a picture of every chunk, taken while other threads go on allocating. */
  public HeapMap map() {
    return new HeapMap(name, stats(), handles.extents().stream().map(HeapMap.Extent::of).toList());
  }

  /** Tells {@code listener} of each failure at the limit, on the thread about to throw it. */
  public void addExhaustionListener(Consumer<? super HeapExhaustedError> listener) {
    refusals.addListener(Objects.requireNonNull(listener, "listener"));
  }

  /** Says how much is live, and under {@link LeakTracking#FULL} where it was allocated. */
  public String describeLiveBlocks() {
    HeapStats stats = stats();
    return "Heap '"
        + name
        + "' has "
        + stats.liveBlocks()
        + " live block(s) of "
        + stats.liveBytes()
        + " bytes"
        + (stats.liveNodes() > 0 ? " and " + stats.liveNodes() + " live node(s)" : "")
        + (raw.tracer != null
            ? raw.tracer.describe()
            : ". To see where they were allocated, build it with LeakTracking.FULL"
                + " (-Dtarn.leakTracking=full for the shared heap)");
  }

  /**
   * For tests. It collects unreachable nodes first, and needs no GC.
   *
   * @throws AssertionError with {@link #describeLiveBlocks()} if any block or node is live
   */
  public void assertNoLiveBlocks() {
    collectIfAnyNodes();
    HeapStats stats = stats();
    if (stats.liveBlocks() != 0 || stats.liveNodes() != 0) {
      throw new AssertionError(describeLiveBlocks());
    }
  }

  /**
   * For tests: walks the native heap and checks its invariants. No other thread may be using it.
   *
   * @throws AssertionError naming the first invariant that does not hold
   */
  public void validate() {
    NodeSpace space = nodes;
    if (space != null) {
      space.collector.whileIdle(handles::validate);
    } else {
      handles.validate();
    }
  }

  /**
   * Refuses further allocations and gives the memory back. Blocks and nodes that are still live are
   * logged, and stay valid until they are freed.
   *
   * @throws IllegalStateException if this heap is already closed
   */
  @Override
  public void close() {
    if (equals(shared)) {
      return;
    }
    synchronized (lifecycle) {
      requireOpen();
      closed = true;
      finalStats = NativeStats.readOrNone(handles.blockHeap()).ended();
      tarn_h.tarn_heap_close(handles.blockHeap());
    }
    collectIfAnyNodes();
    if (!stopTickingIfGone()) {
      LOG.warn("Closed with live blocks, which stay valid until freed. {}", describeLiveBlocks());
      governor.trim();
    }
  }

  private void requireOpen() {
    if (closed) {
      throw refusals.closed();
    }
  }

  long limit() {
    return limit;
  }

  /** Called before the heap commits memory, so an unused heap needs no thread. */
  void startTicking() {
    if (ticks != null) {
      return;
    }
    synchronized (lifecycle) {
      if (ticks == null && !closed) {
        ticks = ControlThread.every(Governor.TICK, this::tick);
      }
    }
  }

  private void tick() {
    raw.sampler.report();
    if (!stopTickingIfGone()) {
      governor.tick();
    }
  }

  private boolean stopTickingIfGone() {
    NodeSpace space = nodes;
    if (closed && space != null) {
      space.closeIfEmpty();
    }
    boolean gone = closed && handles.isGone();
    Future<?> running = ticks;
    if (gone && running != null) {
      running.cancel(false);
    }
    return gone;
  }

  @Override
  public String toString() {
    return "NativeHeap(" + name + ")";
  }

  /** The settings of a new heap. */
  public static final class Builder {
    private @Nullable String name;
    private @Nullable Long limit;
    private LeakTracking leakTracking = LeakTracking.SAMPLED;

    private Builder() {}

    /** Names the heap in errors, logs and metrics. */
    public Builder name(String name) {
      this.name = Objects.requireNonNull(name, "name");
      return this;
    }

    /**
     * Sets the most bytes that the heap may have committed, metadata included; 1 MiB or more. The
     * default is the JVM's maximum direct memory.
     */
    public Builder limit(long bytes) {
      if (bytes < Settings.MIN_LIMIT) {
        throw new IllegalArgumentException(
            "A limit of " + bytes + " bytes is below the least that works, 1 MiB (1m)");
      }
      limit = bytes;
      return this;
    }

    /** Like {@link #limit(long)}, from text such as {@code 512m}, {@code 512 MiB} or {@code 2G}. */
    public Builder limit(String size) {
      return limit(Settings.parseSize(size));
    }

    public Builder leakTracking(LeakTracking mode) {
      leakTracking = Objects.requireNonNull(mode, "mode");
      return this;
    }

    /**
     * Opens the heap.
     *
     * @throws UnsatisfiedLinkError if the native library cannot be loaded
     */
    public NativeHeap build() {
      return new NativeHeap(
          name != null ? name : "heap-" + UNNAMED.incrementAndGet(),
          limit != null ? limit : Settings.defaultLimit(),
          leakTracking);
    }
  }
}
