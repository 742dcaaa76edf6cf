package dev.tarn.spi;

/**
 * Stands for one sampled handle in the heap's profile. If it is garbage-collected before it is
 * closed, the heap logs a leak. See {@link BlockAllocator#watch}.
 */
public interface LeakWatch extends AutoCloseable {
  /**
   * Notes how far the handle has come.
   *
   * @param channel the connection that it belongs to
   * @param handler the code that is about to get it
   */
  default void reached(String channel, String handler) {}

  /** Notes the caller as the handle's holder, if the call comes from the application's own code. */
  default void retained() {}

  /** Says that the handle was closed. */
  @Override
  void close();
}
