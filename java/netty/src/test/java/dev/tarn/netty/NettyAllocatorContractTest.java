package dev.tarn.netty;

import dev.tarn.NativeHeap;
import io.netty.buffer.AbstractByteBufAllocatorTest;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;

/**
 * Netty's own suite for every allocator. One test is overridden, because it asserts Netty's own
 * buffer classes; the other overrides are the suite's hooks for an allocator that pools.
 */
class NettyAllocatorContractTest extends AbstractByteBufAllocatorTest<TarnByteBufAllocator> {
  private final List<NativeHeap> heaps = new ArrayList<>();
  private boolean measuresHeapBuffers;

  @BeforeEach
  void noteKind(TestInfo test) {
    measuresHeapBuffers = test.getDisplayName().contains("UsedHeap");
  }

  @AfterEach
  void closeHeaps() {
    heaps.forEach(NativeHeap::assertNoLiveBlocks);
    heaps.forEach(NativeHeap::close);
  }

  @Override
  protected TarnByteBufAllocator newAllocator(boolean preferDirect) {
    heaps.add(NativeHeap.builder().build());
    return new TarnByteBufAllocator(heaps.getLast());
  }

  @Override
  protected TarnByteBufAllocator newUnpooledAllocator() {
    return newAllocator(true);
  }

  @Override
  protected boolean isDirectExpected(boolean preferDirect) {
    return true;
  }

  /** A heap buffer's capacity; or the 8 KiB that Tarn commits for each of the two classes used. */
  @Override
  protected long expectedUsedMemory(TarnByteBufAllocator allocator, int capacity) {
    return measuresHeapBuffers ? capacity : 8192L * (capacity / 1024);
  }

  @Override
  protected long expectedUsedMemoryAfterRelease(TarnByteBufAllocator allocator, int capacity) {
    return measuresHeapBuffers ? 0 : expectedUsedMemory(allocator, capacity);
  }

  @Test
  @Override
  public void testUnsafeHeapBufferAndUnsafeDirectBuffer() {
    ByteBuf direct = newAllocator(true).directBuffer();
    assertInstanceOf(direct, TarnByteBuf.class);
    direct.release();
  }
}
