package dev.tarn;

import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Slots;
import dev.tarn.spi.LeakWatch;
import org.jspecify.annotations.Nullable;

/**
 * A weak reference to a {@link Node}. It keeps neither the payload nor what the slots refer to,
 * only the node's header. Any thread may call any method.
 */
public final class WeakNode extends Handle {
  private final NodeSpace space;
  private final long header;
  private final @Nullable LeakWatch watch;

  private WeakNode(NodeSpace space, long header) {
    this.space = space;
    this.header = header;
    watch = space.watch("WeakNode", Counts.headerSize(Slots.count(header)));
  }

  /** {@return another weak handle on the same node, living or dead} */
  public WeakNode share() {
    return from(this, space, header);
  }

  /** {@code source} is a strong or weak handle on {@code header}. */
  static WeakNode from(Handle source, NodeSpace space, long header) {
    source.enter();
    try {
      space.counts.retainWeak(header);
    } finally {
      source.exit();
    }
    try {
      return new WeakNode(space, header);
    } catch (VirtualMachineError e) {
      space.counts.releaseWeak(header);
      throw e;
    }
  }

  /**
   * {@return a new strong handle, or null once the node has died} Null is final. A node on a cycle
   * that nothing reaches can be upgraded, whole, until it is collected. Wait-free.
   */
  public @Nullable Node upgrade() {
    enter();
    try {
      return space.counts.upgrade(header) ? space.handleOn(header) : null;
    } finally {
      exit();
    }
  }

  @Override
  void dispose() {
    if (watch != null) {
      watch.close();
    }
    space.counts.releaseWeak(header);
  }
}
