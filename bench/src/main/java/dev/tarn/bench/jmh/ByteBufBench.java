package dev.tarn.bench.jmh;

import dev.tarn.bench.harness.Allocators;
import dev.tarn.bench.harness.BackedPages;
import dev.tarn.bench.harness.Pause;
import dev.tarn.bench.harness.RandomSlots;
import dev.tarn.bench.harness.Sizes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayList;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** One operation allocates a ByteBuf, writes to it and releases one. Every buffer escapes. */
@State(Scope.Benchmark)
public class ByteBufBench {
  private static final byte[] PACKET = new byte[1500];

  @Param("tarn")
  public String contender;

  /** Further buffers, which stay live and untouched. */
  @Param("0")
  public int idle;

  private final List<ByteBuf> idlers = new ArrayList<>();
  private ByteBufAllocator allocator;

  @Setup
  public void setUp() {
    allocator = Allocators.named(contender);
    Sizes sizes = new Sizes("16-1024");
    while (idlers.size() < idle) {
      idlers.add(allocator.directBuffer(sizes.next()));
    }
  }

  private ByteBuf allocate(Requests requests) {
    return allocator.directBuffer(requests.nextSize()).writeByte(1);
  }

  @Benchmark
  public ByteBuf pair(Requests requests) {
    ByteBuf buffer = allocate(requests);
    buffer.release();
    return buffer;
  }

  /** Replaces a random member of the live set. */
  @Benchmark
  public void mixed(Requests requests, LiveSet set) {
    int slot = set.slots.next();
    set.buffers[slot].release();
    set.buffers[slot] = allocate(requests);
  }

  /** Replaces the oldest member of the live set. */
  @Benchmark
  public void queued(Requests requests, LiveSet set) {
    set.oldest = set.oldest + 1 < set.buffers.length ? set.oldest + 1 : 0;
    set.buffers[set.oldest].release();
    set.buffers[set.oldest] = allocate(requests);
  }

  @Benchmark
  public void handOff(Requests requests, Releaser releaser) {
    releaser.hand(allocate(requests));
  }

  /** Starts at the default capacity and writes packets until the size is reached. */
  @Benchmark
  public ByteBuf grow(Requests requests) {
    ByteBuf buffer = allocator.directBuffer();
    for (int size = requests.nextSize(); buffer.writerIndex() < size; ) {
      buffer.writeBytes(PACKET);
    }
    buffer.release();
    return buffer;
  }

  /** Fills buffers up to the live count in MiB, and releases them all. */
  @Benchmark
  public void pulse(Requests requests, Pause pause) {
    List<ByteBuf> held = new ArrayList<>();
    for (long left = (long) requests.live << 20; left > 0; left -= held.getLast().capacity()) {
      ByteBuf buffer = allocator.directBuffer(requests.nextSize());
      for (int offset = 0; offset < buffer.capacity(); offset += 4096) {
        buffer.setByte(offset, 1);
      }
      held.add(buffer);
    }
    held.forEach(ByteBuf::release);
  }

  /**
   * Writes all of so many more MiB, and keeps them, so that each page is one that nobody has used.
   */
  @Benchmark
  public void firstFill(Requests requests, BackedPages pages) {
    for (long left = (long) requests.live << 20; left > 0; left -= idlers.getLast().capacity()) {
      ByteBuf buffer = allocator.directBuffer(requests.nextSize());
      while (buffer.isWritable()) {
        buffer.writeBytes(PACKET, 0, Math.min(PACKET.length, buffer.writableBytes()));
      }
      idlers.add(buffer);
    }
  }

  @State(Scope.Thread)
  public static class LiveSet {
    ByteBuf[] buffers;
    RandomSlots slots;
    int oldest;

    @Setup
    public void fill(ByteBufBench bench, Requests requests) {
      slots = new RandomSlots(requests.live);
      buffers = new ByteBuf[requests.live];
      for (int i = 0; i < buffers.length; i++) {
        buffers[i] = bench.allocate(requests);
      }
    }
  }

  @State(Scope.Thread)
  public static class Releaser extends Elsewhere<ByteBuf> {
    @Override
    void free(ByteBuf handed) {
      handed.release();
    }
  }
}
