package dev.tarn.netty;

import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.OwnedBlocks;
import org.jspecify.annotations.Nullable;

/**
 * Where a buffer came from. All of an allocator's unwatched buffers share one, so a buffer spends a
 * single field on this.
 */
record Origin(TarnByteBufAllocator allocator, OwnedBlocks blocks, @Nullable LeakWatch watch) {
  /** Ends the watch, and returns where to free the block. */
  OwnedBlocks released() {
    if (watch != null) {
      watch.close();
    }
    return blocks;
  }
}
