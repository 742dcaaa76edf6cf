package dev.tarn.counts;

/** Where payloads, or headers and slots, come from. */
public interface Blocks {
  long allocate(long size);

  long allocateZeroed(long size);

  void free(long address);
}
