package dev.tarn.netty;

/** Whoever answers for some buffers' memory, such as a connection. */
interface Payer {
  /** Adds to what it holds; a release or a shrinking is negative. Any thread may call it. */
  void charge(long bytes);
}
