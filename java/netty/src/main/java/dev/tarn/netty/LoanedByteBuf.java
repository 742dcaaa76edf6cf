package dev.tarn.netty;

import dev.tarn.Loan;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledDirectByteBuf;
import java.nio.ByteBuffer;

/** A buffer on borrowed bytes, whose last release ends the loan. */
final class LoanedByteBuf extends UnpooledDirectByteBuf {
  private final Loan loan;

  LoanedByteBuf(ByteBufAllocator allocator, Loan loan, ByteBuffer bytes) {
    super(allocator, bytes, bytes.capacity()); // which never frees a view that it is given
    this.loan = loan;
  }

  @Override
  public ByteBuf capacity(int newCapacity) {
    throw new UnsupportedOperationException("A buffer on a loan has a fixed capacity");
  }

  @Override
  protected void deallocate() {
    super.deallocate();
    loan.close();
  }
}
