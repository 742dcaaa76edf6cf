package dev.tarn.cli;

import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Runs the demo on a heap whose name would break any page or query that took it for code. */
abstract class WithDemo {
  static final String NAME = "</script><b>\"a'&\\";

  final NativeHeap heap = NativeHeap.builder().name(NAME).build();
  DemoServer demo;

  @BeforeEach
  void startDemo() throws IOException {
    demo = new DemoServer(0, new TarnByteBufAllocator(heap));
  }

  @AfterEach
  void stopDemo() {
    demo.close();
    heap.assertNoLiveBlocks();
    heap.close();
  }
}
