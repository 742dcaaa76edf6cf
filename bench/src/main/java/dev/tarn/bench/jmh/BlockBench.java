package dev.tarn.bench.jmh;

import dev.tarn.Buffer;
import dev.tarn.NativeHeap;
import dev.tarn.RawAllocator;
import dev.tarn.bench.harness.RandomSlots;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * {@link RawAllocator} and {@link Buffer} against {@link Malloc}. One operation allocates a block
 * and writes to it, and frees a random member of the live set or hands the block to another thread.
 */
@State(Scope.Thread)
public class BlockBench {
  private static final boolean TARN =
      System.getProperty("tarn.bench.contender", "tarn").equals("tarn");
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final NativeHeap HEAP = NativeHeap.shared();
  private static final RawAllocator RAW = HEAP.raw();

  @Param("tarn")
  public String contender;

  private RandomSlots slots;
  private long[] addresses;
  private @Nullable Buffer[] buffers;

  @Setup
  public void setUp(Requests requests) {
    slots = new RandomSlots(requests.live);
    addresses = new long[requests.live];
    buffers = new Buffer[requests.live];
  }

  private static long allocate(long size, boolean zeroed) throws Throwable {
    long address;
    if (TARN) {
      address = zeroed ? RAW.allocateZeroed(size, 1) : RAW.allocate(size);
    } else if (zeroed) {
      address = (long) Malloc.CALLOC.invokeExact(1L, size);
    } else {
      address = (long) Malloc.MALLOC.invokeExact(size);
    }
    ALL.set(ValueLayout.JAVA_BYTE, address, (byte) 1);
    return address;
  }

  private static void free(long address) throws Throwable {
    if (TARN) {
      RAW.free(address);
    } else {
      Malloc.FREE.invokeExact(address);
    }
  }

  private static Buffer newBuffer(long size, boolean zeroed) {
    Buffer buffer = zeroed ? HEAP.allocate(size) : HEAP.allocateUninitialized(size);
    buffer.setByte(0, (byte) 1);
    return buffer;
  }

  private void replace(Requests requests, boolean zeroed) throws Throwable {
    int slot = slots.next();
    if (addresses[slot] != 0) {
      free(addresses[slot]);
    }
    addresses[slot] = allocate(requests.nextSize(), zeroed);
  }

  private void replaceBuffer(Requests requests, boolean zeroed) throws Throwable {
    if (!TARN) {
      replace(requests, zeroed);
      return;
    }
    int slot = slots.next();
    Buffer old = buffers[slot];
    if (old != null) {
      old.close();
    }
    buffers[slot] = newBuffer(requests.nextSize(), zeroed);
  }

  @Benchmark
  public void raw(Requests requests) throws Throwable {
    replace(requests, false);
  }

  @Benchmark
  public void rawZeroed(Requests requests) throws Throwable {
    replace(requests, true);
  }

  @Benchmark
  public void buffer(Requests requests) throws Throwable {
    replaceBuffer(requests, false);
  }

  @Benchmark
  public void bufferZeroed(Requests requests) throws Throwable {
    replaceBuffer(requests, true);
  }

  @Benchmark
  public void rawElsewhere(Requests requests, Freer freer) throws Throwable {
    freer.hand(allocate(requests.nextSize(), false));
  }

  @Benchmark
  public void bufferElsewhere(Requests requests, Freer freer) throws Throwable {
    int size = requests.nextSize();
    freer.hand(TARN ? newBuffer(size, false) : allocate(size, false));
  }

  @State(Scope.Thread)
  public static class Freer extends Elsewhere<Object> {
    @Override
    void free(Object handed) throws Throwable {
      if (handed instanceof Buffer buffer) {
        buffer.close();
      } else {
        BlockBench.free((Long) handed);
      }
    }
  }
}
