package dev.tarn.netty;

import io.netty.buffer.AbstractByteBuf;
import io.netty.buffer.ByteBuf;
import io.netty.util.IllegalReferenceCountException;
import java.lang.invoke.ConstantBootstraps;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * The reference count. Netty's {@code AbstractReferenceCountedByteBuf} keeps it in a second object,
 * which costs an unpooled handle a fifth of its allocate-and-release time. Lock-free; any thread
 * may call any method.
 */
abstract class CountedByteBuf extends AbstractByteBuf {
  private static final VarHandle EXTRA =
      ConstantBootstraps.fieldVarHandle(
          MethodHandles.lookup(), "extra", VarHandle.class, CountedByteBuf.class, int.class);

  /** The count less one, so that a new buffer needs no store. Once -1, it never changes. */
  private int extra;

  CountedByteBuf(int maxCapacity) {
    super(maxCapacity);
  }

  /** Called once, by the release that ends the count. */
  abstract void deallocate();

  /**
   * A plain read, as Netty's own check of a buffer's accessibility is: Netty calls this before
   * every access, and a volatile read would make loops over a buffer ten times slower. So a loop
   * that waits for another thread's release must pause, if only by {@link Thread#onSpinWait}.
   */
  @Override
  public final int refCnt() {
    return extra + 1;
  }

  @Override
  public final ByteBuf retain() {
    return retain(1);
  }

  @Override
  public final ByteBuf retain(int increment) {
    checkPositive(increment, "increment");
    while (true) {
      int seen = extra;
      if (seen < 0 || seen >= Integer.MAX_VALUE - increment) {
        throw new IllegalReferenceCountException(seen + 1, increment);
      }
      if (EXTRA.compareAndSet(this, seen, seen + increment)) {
        return this;
      }
    }
  }

  @Override
  public final boolean release() {
    if (extra == 0 && EXTRA.compareAndSet(this, 0, -1)) {
      deallocate();
      return true;
    }
    return release(1);
  }

  @Override
  public final boolean release(int decrement) {
    checkPositive(decrement, "decrement");
    while (true) {
      int seen = extra;
      if (seen < decrement - 1) {
        throw new IllegalReferenceCountException(seen + 1, -decrement);
      }
      if (EXTRA.compareAndSet(this, seen, seen - decrement)) {
        if (seen < decrement) {
          deallocate();
        }
        return seen < decrement;
      }
    }
  }

  private static void checkPositive(int amount, String name) {
    if (amount <= 0) {
      throw new IllegalArgumentException(name + ": " + amount + " (expected: > 0)");
    }
  }

  @Override
  public final ByteBuf touch() {
    return this;
  }

  @Override
  public final ByteBuf touch(Object hint) {
    return this;
  }
}
