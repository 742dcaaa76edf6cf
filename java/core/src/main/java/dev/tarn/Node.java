package dev.tarn;

import dev.tarn.internal.counts.Counts;
import dev.tarn.internal.counts.Header;
import dev.tarn.internal.counts.Slots;
import dev.tarn.spi.LeakWatch;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A strong reference to an off-heap node: a payload of bytes, and slots that refer to other nodes
 * of the same heap. A node lives while a handle reaches it; cycles are collected.
 *
 * <p>Any thread may call any method. Slot operations are atomic and lock-free, and a store
 * publishes the payload writes before it to whoever loads the node. Closing the last reference to a
 * node frees it at once, with all that only it kept; a node whose last reference a store overwrites
 * is freed within a second.
 */
public final class Node extends NativeBytes {
  private final NodeSpace space;
  private final long header;
  private final @Nullable LeakWatch watch;

  /** Takes over a count on {@code header}. */
  Node(NodeSpace space, long header) {
    super(Header.get(header, Header.PAYLOAD), Header.get(header, Header.PAYLOAD_SIZE));
    this.space = space;
    this.header = header;
    watch = space.watch("Node", Counts.bytesOf(header));
  }

  /**
   * {@return the payload, for code that outlasts this handle} The node lives until both are closed.
   *
   * @throws IllegalStateException if this handle is closed, or the payload is too large for a
   *     {@code ByteBuffer}
   */
  public Loan borrow() {
    return new Loan(this);
  }

  /** {@return another handle on the same node} */
  public Node share() {
    return space.handleOn(retain());
  }

  /** {@return a handle that does not keep the node alive} */
  public WeakNode weak() {
    return WeakNode.from(this, space, header);
  }

  /** {@return a cursor on this node, for the calling thread} */
  public NodeCursor cursor() {
    return new NodeCursor(space, retain());
  }

  /** {@return the number of slots} */
  public int slotCount() {
    int count = Slots.count(header);
    requireStillOpen();
    return count;
  }

  /**
   * Adds empty slots. Existing slots stay as they are.
   *
   * @param count how many there must be at least
   */
  public void growSlots(int count) {
    NodeSpace.checkSlotCount(count);
    enter();
    try {
      space.counts.growSlots(header, count);
    } finally {
      exit();
    }
  }

  /**
   * {@return a new handle on the node in a slot, or null if the slot is empty}
   *
   * @param index of the slot
   */
  public @Nullable Node load(int index) {
    enter();
    try {
      long target = space.edges.load(slot(header, index));
      return target == 0 ? null : space.handleOn(target);
    } finally {
      exit();
    }
  }

  /**
   * Makes a slot refer to a node.
   *
   * @param index of the slot
   * @param other a handle that stays the caller's to close, or null to empty the slot
   */
  public void store(int index, @Nullable Node other) {
    enter();
    try {
      space.edges.store(slot(header, index), retainForSlot(other));
    } finally {
      exit();
    }
  }

  /**
   * Like {@link #store}, but only if the slot refers to a given node.
   *
   * @param index of the slot
   * @param expected any handle on that node, or null for an empty slot
   * @param other a handle that stays the caller's to close, or null to empty the slot
   * @return whether it stored
   */
  public boolean compareAndStore(int index, @Nullable Node expected, @Nullable Node other) {
    if (expected == null) {
      return compareAndStore(index, 0, other);
    }
    expected.requireIn(space);
    expected.enter();
    try {
      return compareAndStore(index, expected.header, other);
    } finally {
      expected.exit();
    }
  }

  private boolean compareAndStore(int index, long expected, @Nullable Node other) {
    enter();
    try {
      return space.edges.compareAndStore(slot(header, index), expected, retainForSlot(other));
    } finally {
      exit();
    }
  }

  /**
   * {@return whether two handles are on one node}
   *
   * @param other the second; null is on none
   */
  public boolean isSameNode(@Nullable Node other) {
    requireOpen();
    return other != null && other.isOn(header);
  }

  boolean isOn(long node) {
    requireOpen();
    return header == node;
  }

  static long slot(long node, int index) {
    return Slots.address(node, Objects.checkIndex(index, Slots.count(node)));
  }

  void requireIn(NodeSpace expected) {
    if (!space.equals(expected)) {
      throw new IllegalArgumentException(
          "A node of heap '%s' cannot be used with a node of heap '%s'"
              .formatted(space.heapName, expected.heapName));
    }
  }

  private long retain() {
    enter();
    try {
      return retainWhileHeapLives();
    } finally {
      exit();
    }
  }

  private long retainForSlot(@Nullable Node other) {
    if (other == null) {
      return 0;
    }
    other.requireIn(space);
    return other.retainWhileHeapLives();
  }

  /**
   * Takes a count without entering this handle. The caller holds some node of the same heap, so the
   * header is at worst a guess; if this handle is still open afterwards, the guess was right.
   */
  long retainWhileHeapLives() {
    requireOpen();
    if (!space.counts.acquire(header)) {
      throw closed();
    }
    if (isClosed()) {
      space.counts.releaseLater(header);
      throw closed();
    }
    return header;
  }

  private void requireStillOpen() {
    if (isClosed()) {
      throw closed();
    }
  }

  @Override
  void dispose() {
    if (watch != null) {
      watch.close();
    }
    space.counts.release(header);
  }

  @Override
  public String toString() {
    return "Node(" + size + " bytes" + (isClosed() ? ", closed)" : ")");
  }
}
