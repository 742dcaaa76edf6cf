package dev.tarn.netty;

import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import io.netty.buffer.ByteBufAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Where a buffer came from. All of an allocator's unwatched buffers share one, so a buffer spends a
 * single field on this.
 */
record Origin(ByteBufAllocator allocator, BlockAllocator raw, @Nullable LeakWatch watch) {
  void free(long address) {
    if (watch != null) {
      watch.close();
    }
    raw.free(address);
  }
}
