package dev.tarn.netty;

import org.jspecify.annotations.Nullable;

/**
 * What the {@link OverloadPolicy} knows of one connection, and what it has decided. Times are in
 * nanoseconds. The guard's monitor protects it; the decisions can be read without.
 */
final class GuardAccount {
  /** What the connection holds, and how much of that is queued writes. */
  long bytes;

  long queued;

  /** It wants to read, and the guard does not let it. */
  boolean waiting;

  /** How long it has made no progress, through no doing of the guard's. */
  long stalled;

  /** Its longest stall that ended in progress. A slow peer's progress comes in bursts. */
  long longestGap;

  long sinceShrunk;
  long waited;

  /** What it reads ends up in write queues, so reading more finishes nothing. */
  boolean feeder;

  /** Closing it would close streams, which have accounts of their own. */
  volatile boolean shared;

  /** It may read although it holds more than the share. */
  volatile boolean pass;

  /** Why it is to be closed. Once set, it stays. */
  volatile @Nullable String verdict;

  /** {@return whether it is mostly writes that it holds} */
  boolean writer() {
    return isWriter(bytes, queued);
  }

  private static boolean isWriter(long bytes, long queued) {
    return queued > 0 && queued >= bytes / 2;
  }

  /**
   * Takes in one sample.
   *
   * @param wrote whether the peer has taken any bytes since the last one
   * @param read whether any bytes have arrived, or any that had arrived were released
   */
  void observe(
      long elapsed, long bytes, long queued, boolean wrote, boolean read, boolean waiting) {
    boolean writer = isWriter(bytes, queued);
    if (this.bytes == 0 || writer != writer()) {
      stalled = 0;
    } else if (wrote || (read && !writer)) {
      longestGap = Math.max(longestGap, stalled);
      stalled = 0;
    } else if (writer || !(waiting || this.waiting)) {
      stalled += elapsed;
    }
    sinceShrunk = this.bytes == 0 || bytes < this.bytes ? 0 : sinceShrunk + elapsed;
    waited = waiting ? waited + elapsed : 0;
    this.bytes = bytes;
    this.queued = queued;
    this.waiting = waiting;
  }
}
