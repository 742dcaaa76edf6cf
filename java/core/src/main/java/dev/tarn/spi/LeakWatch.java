package dev.tarn.spi;

/**
 * Stands for one sampled handle. If it is garbage-collected before it is closed, the heap logs a
 * leak with the handle's allocation site. See {@link BlockAllocator#watch}.
 */
public interface LeakWatch extends AutoCloseable {
  /** Says that the handle was closed. */
  @Override
  void close();
}
