package dev.tarn.spi;

/**
 * Where an adapter reports what it does to relieve a heap; {@code NativeHeap.overload()} returns
 * it. Each call is counted, recorded for Flight Recorder and logged, the last at a limited rate.
 */
public interface Overload {
  /**
   * Reports that the adapter has stopped reading from a connection.
   *
   * @param connection its name
   * @param bytes what it holds
   */
  void paused(String connection, long bytes);

  /**
   * Reports that the adapter has closed a connection.
   *
   * @param connection its name
   * @param bytes what it held
   * @param reason why it was this one
   */
  void closed(String connection, long bytes, String reason);
}
