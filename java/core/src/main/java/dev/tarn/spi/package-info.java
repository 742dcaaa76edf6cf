/**
 * All that an adapter needs to put a framework's buffers on a heap, and all that Tarn's own
 * adapters use: a {@link dev.tarn.spi.BlockAllocator} for blocks, {@link dev.tarn.spi.Memory} for
 * their bytes, and a {@link dev.tarn.spi.LeakWatch} for the handles that the heap samples.
 *
 * <p>Nothing here checks bounds or lifetimes. That is the adapter's job.
 */
package dev.tarn.spi;
