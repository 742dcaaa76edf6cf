package dev.tarn;

import java.nio.ByteBuffer;

/**
 * The bytes of a {@link Buffer} or a {@link Node}, which stay allocated until this is closed too.
 * Close it once, from any thread.
 */
public final class Loan extends Handle {
  private final NativeBytes lender;
  private final ByteBuffer bytes;

  Loan(NativeBytes lender) {
    this.lender = lender;
    bytes = lender.view();
    lender.enter();
  }

  /** {@return a view that any thread may use, until this loan is closed} */
  public ByteBuffer bytes() {
    requireOpen();
    return bytes.duplicate();
  }

  @Override
  void dispose() {
    lender.exit();
  }
}
