package dev.tarn;

import dev.tarn.internal.ffi.ExtentInfo;
import dev.tarn.spi.HeapPage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/**
 * A picture of a heap. Each chunk is described as it was at one moment, but not all at the same
 * one.
 *
 * @param name the heap's
 * @param stats its figures just before
 * @param extents region by region, and within a region by rising address
 * @param profile who holds its live blocks
 */
public record HeapMap(String name, HeapStats stats, List<Extent> extents, HeapProfile profile) {
  /**
   * Copies the list.
   *
   * @param name the heap's
   * @param stats its figures
   * @param extents its extents
   * @param profile its profile
   */
  public HeapMap {
    extents = List.copyOf(extents);
  }

  /**
   * A map that names no holder.
   *
   * @param name the heap's
   * @param stats its figures
   * @param extents its extents
   */
  public HeapMap(String name, HeapStats stats, List<Extent> extents) {
    this(name, stats, extents, new HeapProfile(name, Instant.now(), stats.liveBytes(), List.of()));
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
  }

  /** {@return the figures, the holders and the regions, as one line of JSON} */
  public String toJson() {
    return HeapJson.of(this);
  }

  /** {@return the heap page of this moment, which needs no other file} */
  public String toHtml() {
    return HeapPage.saved(toJson());
  }

  /**
   * {@return the heap page for a server to answer with} It keeps itself up to date by fetching its
   * own address once a second.
   */
  public String toLiveHtml() {
    return HeapPage.live(toJson());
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
