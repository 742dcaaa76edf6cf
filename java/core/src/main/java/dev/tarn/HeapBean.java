package dev.tarn;

/** A heap's MBean. */
final class HeapBean implements NativeHeapMXBean {
  private static final int HOLDERS_SHOWN = 20;

  private final NativeHeap heap;

  HeapBean(NativeHeap heap) {
    this.heap = heap;
  }

  @Override
  public String getName() {
    return heap.name();
  }

  @Override
  public long getLiveBytes() {
    return heap.stats().liveBytes();
  }

  @Override
  public long getLiveBlocks() {
    return heap.stats().liveBlocks();
  }

  @Override
  public long getCachedBytes() {
    return heap.stats().cachedBytes();
  }

  @Override
  public long getMetadataBytes() {
    return heap.stats().metadataBytes();
  }

  @Override
  public long getCommittedBytes() {
    return heap.stats().committedBytes();
  }

  @Override
  public long getLimitBytes() {
    return heap.stats().limitBytes();
  }

  @Override
  public long getReturnedBytes() {
    return heap.stats().returnedBytes();
  }

  @Override
  public long getAllocations() {
    return heap.stats().allocations();
  }

  @Override
  public long getFailures() {
    return heap.stats().failures();
  }

  @Override
  public long getLeaks() {
    return heap.stats().leaks();
  }

  @Override
  public long getPauses() {
    return heap.stats().pauses();
  }

  @Override
  public long getClosings() {
    return heap.stats().closings();
  }

  @Override
  public Pressure getPressure() {
    return heap.stats().pressure();
  }

  @Override
  public String profile() {
    return heap.profile().describe(HOLDERS_SHOWN);
  }

  @Override
  public String foldedProfile() {
    return heap.profile().toFolded();
  }

  @Override
  public String map() {
    return heap.map().toHtml();
  }

  @Override
  public long trim() {
    return heap.trim();
  }
}
