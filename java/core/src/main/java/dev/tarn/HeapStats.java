package dev.tarn;

/**
 * A heap's figures. They are exact when no thread is allocating or freeing, and never negative.
 *
 * @param allocations blocks handed out so far
 * @param frees blocks freed so far
 * @param allocatedBytes the bytes of all blocks handed out so far
 * @param liveBytes the bytes of the live blocks, each as large as its size class
 * @param liveNodes nodes that have not been freed; their payloads count as blocks
 * @param committedBytes pages made available and not since given back, metadata included
 * @param metadataBytes the part of the committed bytes that describes the rest, with the headers
 *     and slots of nodes
 * @param limitBytes what the committed bytes never pass
 * @param returnedBytes all that has been given back to the OS so far
 * @param purges the system calls that gave it back
 * @param failures requests refused with {@link HeapExhaustedError}
 * @param leaks tracked handles that were garbage-collected without being closed
 * @param remoteFrees small blocks that went back to a chunk which another thread had last
 * @param orphans chunks that belong to no thread now, and wait to be adopted
 * @param adoptions chunks that a thread took from the orphan chain
 * @param takeovers times that a trim emptied a thread's caches
 * @param collector what the cycle collector has done so far
 */
public record HeapStats(
    long allocations,
    long frees,
    long allocatedBytes,
    long liveBytes,
    long liveNodes,
    long committedBytes,
    long metadataBytes,
    long limitBytes,
    long returnedBytes,
    long purges,
    long failures,
    long leaks,
    long remoteFrees,
    long orphans,
    long adoptions,
    long takeovers,
    CollectionStats collector) {

  /** Blocks handed out and not yet freed. */
  public long liveBlocks() {
    return allocations - frees;
  }

  /** Committed bytes that are neither live nor metadata: what a trim may give back. */
  public long cachedBytes() {
    return committedBytes - metadataBytes - liveBytes;
  }
}
