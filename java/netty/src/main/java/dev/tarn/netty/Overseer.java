package dev.tarn.netty;

import org.jspecify.annotations.Nullable;

/** What an allocator asks of the overload guard, on the thread that allocates. */
interface Overseer {
  /** Returns who is to pay for a new buffer of this size, if anybody. */
  @Nullable Payer payer(int bytes);

  /** A new buffer did not fit, at attempt 0, 1 and so on. Returns whether to try again. */
  boolean makeRoom(int bytes, int attempt);
}
