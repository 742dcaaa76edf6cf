package dev.tarn;

import dev.tarn.internal.ffi.Bytes;
import dev.tarn.internal.ffi.bindings.tarn_h;
import dev.tarn.spi.LeakWatch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An arena whose memory is a heap's. A JDK arena, which allocates nothing, gives the segments their
 * scope, and with it every thread and lifetime check. Small segments are cut from slabs.
 */
abstract sealed class HeapArena implements Arena {
  private static final long FIRST_SLAB = 4096;
  private static final long MAX_SLAB = 64 * 1024;

  /** Larger segments get a block of their own, which bounds what the end of a slab wastes. */
  private static final long MAX_SLICE = FIRST_SLAB;

  /** Beyond this, glibc's memset changes to an instruction that is slow to start. */
  private static final long CLEAR_AHEAD = 2048;

  private final OwnedAllocator blocks;
  final Arena lifetime;

  // In the current slab, [next, zeroedEnd) is ready to hand out and [zeroedEnd, slabEnd) is not.
  private long next;
  private long zeroedEnd = -1;
  private long slabEnd = -1;
  private long slabSize;

  // Most arenas take one block, which needs no array. That holds addresses and sizes in turn.
  private long firstBlock;
  private long firstSize;
  private long @Nullable [] laterBlocks;
  private int laterCount;
  private @Nullable List<LeakWatch> watches;

  private HeapArena(OwnedAllocator blocks, Arena lifetime) {
    this.blocks = blocks;
    this.lifetime = lifetime;
  }

  @Override
  public final MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  @Override
  public MemorySegment allocate(long size, long alignment) {
    if (size < 0 || alignment <= 0 || Long.bitCount(alignment) != 1) {
      throw new IllegalArgumentException(
          "A segment needs a size of 0 or more and an alignment that is a power of two, not "
              + size
              + " and "
              + alignment);
    }
    long address = (next + alignment - 1) & -alignment;
    if (size > zeroedEnd - address) {
      segment(0, 0); // throws for a closed arena or the wrong thread, before anything changes
      if (size > MAX_SLICE || alignment > MAX_SLICE) {
        return segment(ownBlock(size, alignment), size);
      }
      address = prepare(address, size);
    }
    MemorySegment segment = segment(address, size);
    next = address + size;
    return segment;
  }

  private MemorySegment segment(long address, long size) {
    return MemorySegment.ofAddress(address).reinterpret(size, lifetime, null);
  }

  /** Returns zeroed room: at {@code wanted} if the slab has it, or else in a new slab. */
  private long prepare(long wanted, long size) {
    // An arena that asks twice is likely to go on, and one long clear beats many short ones.
    long ahead = slabSize == 0 ? size : Math.max(size, CLEAR_AHEAD);
    long address = wanted;
    long bytes = slabSize;
    long end = slabEnd;
    if (size > end - address) {
      bytes = slabSize == 0 ? FIRST_SLAB : Math.min(4 * slabSize, MAX_SLAB);
      address = keep(blocks.allocate(bytes), bytes, bytes); // aligned to its size, a power of two
      end = address + bytes;
    }
    long zeroed = Math.min(end - address, ahead);
    Bytes.zero(address, zeroed);
    // No call lies between these, so no error can leave `next` in one slab and the ends in another.
    slabSize = bytes;
    slabEnd = end;
    zeroedEnd = address + zeroed;
    next = address;
    return address;
  }

  private long ownBlock(long size, long alignment) {
    boolean padded = alignment > tarn_h.TARN_MAX_ALIGNMENT();
    long padding = padded ? alignment : 0;
    if (size > tarn_h.TARN_MAX_SIZE() - padding) {
      throw blocks.exhausted(Math.max(size, padding));
    }
    long block = blocks.allocateZeroed(size + padding, padded ? 1 : alignment);
    keep(block, alignment <= OwnedAllocator.USUAL_ALIGNMENT ? size : tarn_h.TARN_ANY_SIZE(), size);
    return block + (-block & (alignment - 1));
  }

  private long keep(long block, long sizeToFree, long size) {
    note(block, sizeToFree);
    LeakWatch watch = blocks.watch("Arena", block, size, 0, true);
    if (watch != null) {
      watches = watches != null ? watches : new ArrayList<>();
      watches.add(watch);
    }
    return block;
  }

  private void note(long block, long size) {
    if (firstBlock == 0) {
      firstBlock = block;
      firstSize = size;
      return;
    }
    if (laterBlocks == null) {
      laterBlocks = new long[8];
    } else if (laterCount == laterBlocks.length) {
      laterBlocks = Arrays.copyOf(laterBlocks, 2 * laterCount);
    }
    laterBlocks[laterCount++] = block;
    laterBlocks[laterCount++] = size;
  }

  /**
   * Called once, by the close that won. The last block goes back last, so that the next arena
   * starts on what is still in the cache.
   */
  final void freeBlocks() {
    for (int i = 0; watches != null && i < watches.size(); i++) {
      watches.get(i).close();
    }
    if (firstBlock != 0) {
      blocks.free(firstBlock, firstSize);
    }
    long[] later = laterBlocks;
    for (int i = 0; later != null && i < laterCount; i += 2) {
      blocks.free(later[i], later[i + 1]);
    }
  }

  static final class Confined extends HeapArena {
    private final Thread owner = Thread.currentThread();

    Confined(OwnedAllocator blocks) {
      super(blocks, Arena.ofConfined());
    }

    @Override
    public void close() {
      // A cleanup action may close it again, and another thread may try while the owner does.
      boolean first = Thread.currentThread().equals(owner) && scope().isAlive();
      try {
        lifetime.close();
      } finally {
        // A refused close leaves the scope alive; a cleanup action that throws does not.
        if (first && !scope().isAlive()) {
          freeBlocks();
        }
      }
    }
  }

  static final class Shared extends HeapArena {
    /**
     * A dead scope does not mean that other threads have left its segments: the JDK is still
     * waiting for that. It then runs the cleanup actions on the winner of the close, and this one
     * last.
     */
    Shared(OwnedAllocator blocks) {
      super(blocks, Arena.ofShared());
      MemorySegment.NULL.reinterpret(lifetime, _ -> freeBlocksOfAllThreads());
    }

    private synchronized void freeBlocksOfAllThreads() {
      freeBlocks();
    }

    @Override
    public synchronized MemorySegment allocate(long size, long alignment) {
      return super.allocate(size, alignment);
    }

    @Override
    public void close() {
      lifetime.close();
    }
  }
}
