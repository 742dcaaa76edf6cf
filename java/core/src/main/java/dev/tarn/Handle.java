package dev.tarn;

import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Something that is closed once. An operation that must not lose its object to a racing close runs
 * between {@link #enter} and {@link #exit}; the close then leaves the disposal to the last exit.
 * Handles are never pooled, so a closed one stays closed.
 */
abstract class Handle implements AutoCloseable {
  private static final int CLOSED = Integer.MIN_VALUE;
  private static final int DISPOSED = 1 << 30;
  private static final VarHandle STATE =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "state", VarHandle.class, Handle.class, int.class);

  /** The two flags, plus the number of operations inside. */
  private int state;

  /** Called once. */
  abstract void dispose();

  /** A plain read, for accesses that a racing close cannot make harmful. */
  final void requireOpen() {
    if (state < 0) {
      throw closed();
    }
  }

  final boolean isClosed() {
    return (int) STATE.getVolatile(this) < 0;
  }

  /** Wait-free, as is {@link #exit} short of a disposal. */
  final void enter() {
    int before = (int) STATE.getAndAdd(this, 1);
    if (before < 0 || before >= DISPOSED / 2) {
      exit();
      throw before < 0
          ? closed()
          : new IllegalStateException("Too many arenas and loans borrow " + this);
    }
  }

  final void exit() {
    if ((int) STATE.getAndAdd(this, -1) == CLOSED + 1) {
      disposeOnce();
    }
  }

  private void disposeOnce() {
    if (STATE.compareAndSet(this, CLOSED, CLOSED | DISPOSED)) {
      dispose();
    }
  }

  /**
   * Gives up what this handle stands for. Any thread may call it.
   *
   * @throws IllegalStateException if this handle is already closed
   */
  @Override
  public void close() {
    if (STATE.compareAndSet(this, 0, CLOSED | DISPOSED)) {
      dispose();
    } else if ((int) STATE.getAndBitwiseOr(this, CLOSED) < 0) {
      throw closed();
    } else {
      disposeOnce();
    }
  }

  final IllegalStateException closed() {
    return new IllegalStateException("This " + getClass().getSimpleName() + " is already closed");
  }
}
