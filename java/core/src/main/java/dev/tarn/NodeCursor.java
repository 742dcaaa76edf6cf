package dev.tarn;

import dev.tarn.internal.counts.Header;
import dev.tarn.internal.counts.Slots;

/**
 * A strong reference that moves, for traversals that should not make a handle at each step. Its
 * payload accessors reach the node that it is on. Only the thread that made it may use it.
 *
 * {@snippet :
 * try (NodeCursor cursor = head.cursor()) {
 *   do {
 *     sum += cursor.getLong(0);
 *   } while (cursor.advance(0));
 * }
 * }
 */
public final class NodeCursor extends NativeBytes {
  private final Thread owner = Thread.currentThread();
  private final NodeSpace space;
  private long header;

  /** Takes over a count on {@code header}. */
  NodeCursor(NodeSpace space, long header) {
    super(0, 0);
    this.space = space;
    moveOnto(header);
  }

  /**
   * Moves to the node in a slot of the current one.
   *
   * @param index of the slot
   * @return false if the slot is empty; the cursor then stays
   */
  public boolean advance(int index) {
    requireOwner();
    long target = space.edges.load(Node.slot(header, index));
    if (target != 0) {
      moveOnto(target);
    }
    return target != 0;
  }

  /**
   * Moves to any node of the same heap.
   *
   * @param node a handle that stays the caller's to close
   */
  public void moveTo(Node node) {
    requireOwner();
    node.requireIn(space);
    moveOnto(node.retainWhileHeapLives());
  }

  /** {@return the number of the current node's slots} */
  public int slotCount() {
    requireOwner();
    return Slots.count(header);
  }

  /**
   * {@return whether the current node is a given one}
   *
   * @param node any handle on that one
   */
  public boolean isOn(Node node) {
    requireOwner();
    return node.isOn(header);
  }

  /** {@return a new handle on the current node} */
  public Node node() {
    requireOwner();
    space.counts.acquire(header); // cannot fail, as this cursor holds the node
    return space.handleOn(header);
  }

  private void moveOnto(long node) {
    long previous = header;
    long payload = Header.get(node, Header.PAYLOAD);
    // No call lies between these three writes, so no error can leave them at odds.
    size = Header.get(node, Header.PAYLOAD_SIZE);
    address = payload;
    header = node;
    if (previous != 0) {
      space.counts.release(previous);
    }
  }

  @Override
  long at(long offset, long length) {
    requireOwner(); // another thread could pair one node's address with another's size
    return super.at(offset, length);
  }

  private void requireOwner() {
    if (!Thread.currentThread().equals(owner)) {
      throw new WrongThreadException("This cursor belongs to " + owner);
    }
    requireOpen();
  }

  @Override
  public void close() {
    requireOwner();
    super.close();
  }

  @Override
  void dispose() {
    space.counts.release(header);
  }
}
