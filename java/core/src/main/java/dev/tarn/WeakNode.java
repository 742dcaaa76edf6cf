package dev.tarn;

import org.jspecify.annotations.Nullable;

/**
 * A weak reference to a {@link Node}. It keeps neither the payload nor what the slots refer to,
 * only the node's header. Any thread may call any method.
 */
public final class WeakNode extends Handle {
  private final NodeSpace space;
  private final long header;

  private WeakNode(NodeSpace space, long header) {
    this.space = space;
    this.header = header;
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
    return new WeakNode(space, header);
  }

  /**
   * {@return a new strong handle, or null once the node has died} Null is final. A node on a cycle
   * that nothing reaches can be upgraded, whole, until it is collected. Wait-free.
   */
  public @Nullable Node upgrade() {
    enter();
    try {
      return space.counts.upgrade(header) ? new Node(space, header) : null;
    } finally {
      exit();
    }
  }

  @Override
  void dispose() {
    space.counts.releaseWeak(header);
  }
}
