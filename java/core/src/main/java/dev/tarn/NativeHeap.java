package dev.tarn;

import dev.tarn.internal.cycles.Outcome;
import dev.tarn.internal.events.Log;
import dev.tarn.internal.ffi.CHeap;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.policy.Admission;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.Growth;
import dev.tarn.internal.sampling.BlockTracer;
import dev.tarn.internal.sampling.LeakSampler;
import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.OwnedBlocks;
import java.lang.foreign.Arena;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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
  // This class must have no initializer; see Startup.
  private static int unnamed;
  private static volatile @Nullable NativeHeap shared;

  private final String name;
  private final long limit;
  private final LeakTracking tracking;
  private final Clock clock;
  private final CHeap heap;
  private final Growth growth;
  private final Admission admission;
  private final Refusals refusals;
  private final Upkeep upkeep;
  private final RawAllocator raw;
  private final OwnedAllocator owned;

  /** Orders the close with the first node. */
  private final Object lifecycle = new Object();

  private NativeHeap(String name, long limit, LeakTracking tracking, Clock clock) {
    this.name = name;
    this.limit = limit;
    this.tracking = tracking;
    this.clock = clock;
    Log.get().debug("Opening heap '{}': limit {} bytes, leak tracking {}", name, limit, tracking);
    heap = new CHeap(limit);
    refusals = new Refusals(name, heap, limit);
    long id = refusals.opened(heap.id());
    growth = new Growth(name, heap, limit);
    admission = new Admission(heap, limit, clock, growth);
    upkeep = new Upkeep(heap, growth, clock);
    BlockTracer tracer = tracking == LeakTracking.FULL ? new BlockTracer(id) : null;
    Allocator.Zone zone = new Allocator.Zone(id, admission, refusals, upkeep.chore, tracer);
    raw = new RawAllocator(zone);
    owned = new OwnedAllocator(zone);
    if (tracking != LeakTracking.OFF) {
      LeakSampler sampler = new LeakSampler(name, tracer != null, clock, this::setWatching);
      raw.sampler = sampler;
      owned.sampler = sampler;
      upkeep.sampler = sampler;
    }
  }

  private void setWatching(boolean armed) {
    raw.watching = armed;
    owned.watching = armed;
  }

  private static synchronized String nextName() {
    unnamed++;
    return "heap-" + unnamed;
  }

  /**
   * {@return the process-wide heap} It is made on first use from the system properties {@code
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

  /** {@return the default settings of a new heap} */
  public static Builder builder() {
    return new Builder();
  }

  /** {@return whether the native library works here} Never throws. */
  public static boolean isAvailable() {
    return unavailabilityCause() == null;
  }

  /** {@return why the native library does not work here, or null if it does} Never throws. */
  public static @Nullable Throwable unavailabilityCause() {
    try {
      return Startup.failure();
    } catch (VirtualMachineError e) {
      return e;
    }
  }

  /** {@return the name that errors, logs and meters use} */
  public String name() {
    return name;
  }

  /** {@return how closely the heap records where its blocks were allocated} */
  public LeakTracking leakTracking() {
    return tracking;
  }

  /**
   * {@return zeroed bytes}
   *
   * @param size how many
   * @throws HeapExhaustedError if they do not fit under the limit
   */
  public Buffer allocate(long size) {
    return allocate(size, 1);
  }

  /**
   * {@return zeroed bytes at a multiple of {@code alignment}}
   *
   * @param size how many
   * @param alignment a power of two up to 2 MiB
   * @throws HeapExhaustedError if they do not fit under the limit
   */
  public Buffer allocate(long size, long alignment) {
    long address = owned.allocateZeroed(size, alignment);
    LeakWatch watch = owned.watch("Buffer");
    boolean usual = watch != null || alignment <= OwnedAllocator.USUAL_ALIGNMENT;
    return new Buffer(owned, address, size, usual ? watch : Buffer.UNSIZED);
  }

  /**
   * {@return bytes that are whatever their last user left}
   *
   * @param size how many
   * @throws HeapExhaustedError if they do not fit under the limit
   */
  public Buffer allocateUninitialized(long size) {
    long address = owned.tryAllocate(size, true);
    return address > 0 ? new Buffer(owned, address, size, null) : allocateSlowly(size);
  }

  private Buffer allocateSlowly(long size) {
    long address = owned.allocate(size);
    return new Buffer(owned, address, size, owned.watch("Buffer"));
  }

  /** {@return an arena like {@link Arena#ofConfined()}, with memory from this heap} */
  public Arena confinedArena() {
    requireOpen();
    return new HeapArena.Confined(owned);
  }

  /**
   * {@return an arena like {@link Arena#ofShared()}, with memory from this heap} It is as costly to
   * close: tens of microseconds.
   */
  public Arena sharedArena() {
    requireOpen();
    return new HeapArena.Shared(owned);
  }

  /** {@return this heap's blocks by address, for adapters} */
  public RawAllocator raw() {
    return raw;
  }

  /** {@return unchecked blocks, for an adapter whose own handles guard them} */
  public OwnedBlocks owned() {
    return owned;
  }

  /**
   * {@return the only handle on a new node}
   *
   * @param slots how many; they start empty
   * @param payloadSize in bytes; they start zeroed
   * @throws HeapExhaustedError if it does not fit under the limit even after a collection
   */
  public Node newNode(int slots, long payloadSize) {
    NodeSpace.checkSlotCount(slots);
    requireOpen();
    return nodeSpace().newNode(slots, payloadSize);
  }

  NodeSpace nodeSpace() {
    NodeSpace space = upkeep.nodes;
    return space != null ? space : makeNodeSpace();
  }

  private NodeSpace makeNodeSpace() {
    Startup.requireNodes();
    synchronized (lifecycle) {
      requireOpen();
      NodeSpace space = upkeep.nodes;
      if (space == null) {
        long zone = refusals.opened(heap.openPrivateZone());
        RawAllocator headers =
            new RawAllocator(new Allocator.Zone(zone, admission, refusals, upkeep.chore, null));
        space = new NodeSpace(name, heap, raw, headers, clock);
        admission.setGarbage(space.collector);
        upkeep.nodes = space;
      }
      return space;
    }
  }

  /**
   * Frees every node that is unreachable now. Collections also run by themselves; this is for tests
   * and for the moment after a large graph was dropped. Other threads are not stopped.
   *
   * @return what this call did
   */
  public CollectionStats collect() {
    requireOpen();
    return new CollectionStats(collectNodes());
  }

  private Outcome collectNodes() {
    NodeSpace space = upkeep.nodes;
    return space != null ? space.collector.collect() : Outcome.none();
  }

  /**
   * Gives every free page back to the OS now.
   *
   * @return their bytes
   */
  public long trim() {
    requireOpen();
    return Math.max(0, growth.giveBack(false));
  }

  /** {@return the heap's figures} It holds up no allocation, and works on a closed heap too. */
  public HeapStats stats() {
    NativeStats stats = heap.stats();
    NodeSpace space = upkeep.nodes;
    LeakSampler sampler = upkeep.sampler;
    return new HeapStats(
        stats,
        limit,
        refusals.failures(),
        sampler != null ? sampler.leaks() : 0,
        space != null ? space.liveNodes(stats) : 0,
        new CollectionStats(space != null ? space.collector.totals() : Outcome.none()));
  }

  /** {@return a picture of every chunk, taken while other threads go on allocating} */
  public HeapMap map() {
    return new HeapMap(
        name,
        stats(),
        Stream.concat(heap.extents(false).stream(), heap.extents(true).stream())
            .map(HeapMap.Extent::of)
            .toList());
  }

  /**
   * Has each failure at the limit announced.
   *
   * @param listener it is called on the thread that is about to throw the error
   */
  public void addExhaustionListener(Consumer<? super HeapExhaustedError> listener) {
    refusals.addListener(Objects.requireNonNull(listener, "listener"));
  }

  /** {@return how much is live, and under {@link LeakTracking#FULL} where it was allocated} */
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
    collectNodes();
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
    NodeSpace space = upkeep.nodes;
    if (space != null) {
      space.collector.whileIdle(heap::validate);
    } else {
      heap.validate();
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
      heap.close();
      upkeep.closed = true;
    }
    try {
      collectNodes();
      if (!upkeep.endIfEmpty()) {
        growth.giveBack(false);
        Log.get()
            .warn(
                "Closed with live blocks, which stay valid until freed. {}", describeLiveBlocks());
      }
    } finally {
      upkeep.chore.wake(); // for what is left; it is cancelled if nothing is
    }
  }

  private void requireOpen() {
    if (upkeep.closed) {
      throw refusals.closed();
    }
  }

  @Override
  public String toString() {
    return "NativeHeap(" + name + ")";
  }

  /** The settings of a new heap. */
  public static final class Builder {
    private @Nullable String name;
    private @Nullable Long limit;
    private @Nullable LeakTracking leakTracking;
    private @Nullable Clock clock;

    private Builder() {}

    /**
     * Names the heap in errors, logs and meters.
     *
     * @param name any text
     * @return this builder
     */
    public Builder name(String name) {
      this.name = Objects.requireNonNull(name, "name");
      return this;
    }

    /**
     * Sets the most that the heap may have committed, metadata included. The default is the JVM's
     * maximum direct memory.
     *
     * @param bytes 1 MiB or more
     * @return this builder
     */
    public Builder limit(long bytes) {
      if (bytes < Settings.MIN_LIMIT) {
        throw new IllegalArgumentException(
            "A limit of " + bytes + " bytes is below the least that works, 1 MiB (1m)");
      }
      limit = bytes;
      return this;
    }

    /**
     * Like {@link #limit(long)}, from text.
     *
     * @param size such as {@code 512m}, {@code 512 MiB} or {@code 2G}
     * @return this builder
     */
    public Builder limit(String size) {
      return limit(Settings.parseSize(size));
    }

    /**
     * Sets how closely the heap records where its blocks were allocated.
     *
     * @param mode by default {@link LeakTracking#SAMPLED}
     * @return this builder
     */
    public Builder leakTracking(LeakTracking mode) {
      leakTracking = Objects.requireNonNull(mode, "mode");
      return this;
    }

    /** For tests in simulated time. */
    Builder clock(Clock clock) {
      this.clock = clock;
      return this;
    }

    /**
     * {@return a new, open heap}
     *
     * @throws UnsatisfiedLinkError if the native library cannot be loaded
     */
    public NativeHeap build() {
      Startup.require();
      return new NativeHeap(
          name != null ? name : nextName(),
          limit != null ? limit : Settings.defaultLimit(),
          leakTracking != null ? leakTracking : LeakTracking.SAMPLED,
          clock != null ? clock : Clock.system());
    }
  }
}
