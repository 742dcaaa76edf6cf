package dev.tarn.internal.counts;

/** Where payloads, or headers and slots, come from. */
public interface Blocks {
  /** Returns zeroed bytes. */
  long allocate(long size);

  void free(long address);
}
