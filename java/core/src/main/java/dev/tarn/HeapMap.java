package dev.tarn;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A picture of a heap. Each chunk is described as it was at one moment, but not all at the same
 * one.
 *
 * @param extents region by region, and within a region by rising address
 */
public record HeapMap(String name, HeapStats stats, List<Extent> extents) {
  public HeapMap {
    extents = List.copyOf(extents);
  }

  /**
   * A chunk, or a run of units that are in none.
   *
   * @param region the address of its region
   * @param blockSize 0 if it is no chunk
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

    public long liveBytes() {
      return liveBlocks * blockSize;
    }
  }

  /** One page that needs no other file and runs no script. */
  public String toHtml() {
    return new HeapMapPage(this).render();
  }

  public void writeHtml(Path file) throws IOException {
    Files.writeString(file, toHtml());
  }
}
