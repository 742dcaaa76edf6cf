package dev.tarn;

import dev.tarn.internal.ffi.ExtentInfo;
import dev.tarn.internal.report.HeapMapPage;
import dev.tarn.internal.report.HeapMapPage.Figure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A picture of a heap. Each chunk is described as it was at one moment, but not all at the same
 * one.
 *
 * @param name the heap's
 * @param stats its figures just before
 * @param extents region by region, and within a region by rising address
 */
public record HeapMap(String name, HeapStats stats, List<Extent> extents) {
  /**
   * Copies the list.
   *
   * @param name the heap's
   * @param stats its figures
   * @param extents its extents
   */
  public HeapMap {
    extents = List.copyOf(extents);
  }

  /**
   * A chunk, or a run of units that are in none.
   *
   * @param region the address of its region
   * @param address its own
   * @param size in bytes
   * @param committedBytes the part of that which is committed
   * @param blockSize 0 if it is no chunk
   * @param blocks how many it has room for
   * @param liveBlocks how many of those are live
   * @param nodeHeaders whether its blocks are the headers and slots of nodes
   */
  public record Extent(
      long region,
      long address,
      long size,
      long committedBytes,
      long blockSize,
      int blocks,
      int liveBlocks,
      boolean nodeHeaders) {

    /** {@return the bytes of its live blocks} */
    public long liveBytes() {
      return liveBlocks * blockSize;
    }

    static Extent of(ExtentInfo info) {
      return new Extent(
          info.region(),
          info.address(),
          info.size(),
          info.committedBytes(),
          info.blockSize(),
          info.blocks(),
          info.liveBlocks(),
          info.nodeHeaders());
    }

    private ExtentInfo info() {
      return new ExtentInfo(
          region, address, size, committedBytes, blockSize, blocks, liveBlocks, nodeHeaders);
    }
  }

  /** {@return one page that needs no other file and runs no script} */
  public String toHtml() {
    List<Figure> figures =
        List.of(
            Figure.ofBytes("Live", stats.liveBytes()),
            Figure.ofBytes("Cached", stats.cachedBytes()),
            Figure.ofBytes("Metadata", stats.metadataBytes()),
            Figure.ofBytes("Committed", stats.committedBytes()),
            Figure.ofBytes("Limit", stats.limitBytes()),
            Figure.ofBytes("Returned so far", stats.returnedBytes()),
            Figure.ofCount("Live blocks", stats.liveBlocks()));
    return new HeapMapPage(name, figures, extents.stream().map(Extent::info).toList()).render();
  }

  /**
   * Saves {@link #toHtml}.
   *
   * @param file it is created or replaced
   * @throws IOException if it cannot be written
   */
  public void writeHtml(Path file) throws IOException {
    Files.writeString(file, toHtml());
  }
}
