package dev.tarn.arrow;

import static dev.tarn.testing.Proc.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.NativeHeap;
import dev.tarn.testing.Threads;
import dev.tarn.testing.WithHeap;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.junit.jupiter.api.Test;

class ArrowTest extends WithHeap {
  private static BufferAllocator on(NativeHeap heap) {
    var factory = new TarnAllocationManagerFactory(heap);
    var allocator =
        new RootAllocator(RootAllocator.configBuilder().allocationManagerFactory(factory).build());
    return allocator;
  }

  @Test
  void itsBuffersAreInTheProfileUntilTheyAreReleased() {
    try (BufferAllocator allocator = on(heap);
        var _ = allocator.buffer(32 << 20)) {
      var holder = heap.profile().holders().getFirst();
      assertThat(holder.kind()).isEqualTo("ArrowBuf");
      assertThat(holder.name()).contains("ArrowTest");
      assertThat(holder.bytes()).isBetween(32L << 20, 33L << 20);
    }
    assertThat(heap.profile().holders()).isEmpty();
  }

  @Test
  void aTableCrossesASocket() throws Exception {
    int rows = 200_000;
    try (BufferAllocator allocator = on(heap);
        var server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      var writer =
          Threads.start(
              () -> {
                try (var socket = new Socket(server.getInetAddress(), server.getLocalPort());
                    var names = new VarCharVector("name", allocator)) {
                  IntStream.range(0, rows)
                      .forEach(row -> names.setSafe(row, ("row " + row).getBytes(UTF_8)));
                  names.setValueCount(rows);
                  try (var out =
                      new ArrowStreamWriter(
                          VectorSchemaRoot.of(names), null, socket.getOutputStream())) {
                    out.writeBatch();
                  }
                }
                return null;
              });
      try (Socket socket = server.accept();
          var in = new ArrowStreamReader(socket.getInputStream(), allocator)) {
        assertThat(in.loadNextBatch()).isTrue();
        var names = in.getVectorSchemaRoot().getVector("name");
        assertThat(IntStream.range(0, rows))
            .allMatch(row -> names.getObject(row).toString().equals("row " + row));
        assertThat(heap.stats().liveBytes()).isGreaterThan(2 * MIB);
        Threads.join(writer);
      }
    }
  }

  @Test
  void buffersAreAlignedAndTheLimitIsArrowsOwnException() {
    try (NativeHeap small = NativeHeap.builder().limit(MIB).build();
        BufferAllocator allocator = on(small)) {
      for (int size : List.of(0, 1, 100, 70_000)) {
        try (ArrowBuf buffer = allocator.buffer(size)) {
          assertThat(buffer.memoryAddress() % 64).isZero();
        }
      }
      assertThatThrownBy(() -> allocator.buffer(2 * MIB))
          .isInstanceOf(OutOfMemoryException.class)
          .hasMessageContaining("limit");
      assertThat(allocator.getAllocatedMemory()).isZero();
      small.assertNoLiveBlocks();
    }
  }
}
