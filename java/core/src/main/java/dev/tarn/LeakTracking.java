package dev.tarn;

/** How closely a heap records where its blocks were allocated. Live counts are always exact. */
public enum LeakTracking {
  /** Not at all. */
  OFF,

  /**
   * The default: up to about 2,000 handles a second are watched for {@link NativeHeap#profile()},
   * and one that is garbage-collected without having been closed is logged.
   */
  SAMPLED,

  /**
   * Every handle is watched, and {@link NativeHeap#describeLiveBlocks()} names the site of every
   * live block. Each allocation takes microseconds.
   */
  FULL
}
