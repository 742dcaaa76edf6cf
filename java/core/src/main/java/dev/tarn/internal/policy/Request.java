package dev.tarn.internal.policy;

import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.ffi.bindings.tarn_h;
import org.jspecify.annotations.Nullable;

/** A new block, or the growth of one in place, that did not fit under the ceiling. */
public final class Request {
  private final long zone;
  private final long address;
  private final long size;
  private final long alignment;
  private final long flags;

  /** What it would add to the live bytes, at least. */
  final long growth;

  /** The figures by which it was last judged. They take time to read, so its error reuses them. */
  @Nullable NativeStats judgedBy;

  private Request(long zone, long address, long size, long alignment, long flags, long growth) {
    this.zone = zone;
    this.address = address;
    this.size = size;
    this.alignment = alignment;
    this.flags = flags;
    this.growth = growth;
  }

  public static Request toAllocate(long zone, long size, long alignment, long flags) {
    return new Request(zone, 0, size, alignment, flags, size);
  }

  public static Request toExtend(long zone, long address, long had, long size, long flags) {
    return new Request(zone, address, size, 1, flags, size - had);
  }

  public @Nullable NativeStats judgedBy() {
    return judgedBy;
  }

  /** Returns the C function's result. */
  long attempt(long moreFlags, long ceiling) {
    return address == 0
        ? tarn_h.tarn_allocate(zone, size, alignment, flags | moreFlags, ceiling)
        : tarn_h.tarn_extend(zone, address, size, flags | moreFlags, ceiling);
  }

  boolean isSameAs(Request other) {
    return zone == other.zone
        && address == other.address
        && size == other.size
        && alignment == other.alignment
        && flags == other.flags;
  }
}
