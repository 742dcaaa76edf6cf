package dev.tarn.bench;

import dev.tarn.Buffer;
import dev.tarn.NativeHeap;
import dev.tarn.RawAllocator;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * {@link RawAllocator} and {@link Buffer} against the C library's allocator behind critical
 * downcalls. One operation replaces a random member of the live set, and writes to the new one.
 */
@State(Scope.Thread)
public class BlockBench {
  private static final ValueLayout LONG = ValueLayout.JAVA_LONG;
  private static final MethodHandle MALLOC = link("malloc", FunctionDescriptor.of(LONG, LONG));
  private static final MethodHandle CALLOC =
      link("calloc", FunctionDescriptor.of(LONG, LONG, LONG));
  private static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(LONG));
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);
  private static final NativeHeap HEAP = NativeHeap.shared();
  private static final RawAllocator RAW = HEAP.raw();

  @Param("tarn")
  public String contender;

  private boolean tarn;
  private RandomSlots slots;
  private long[] addresses;
  private @Nullable Buffer[] buffers;

  private static MethodHandle link(String name, FunctionDescriptor type) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(
        linker.defaultLookup().findOrThrow(name), type, Linker.Option.critical(false));
  }

  @Setup
  public void setUp(Requests requests) {
    tarn = contender.equals("tarn");
    slots = new RandomSlots(requests.live);
    addresses = new long[requests.live];
    buffers = new Buffer[requests.live];
  }

  @Benchmark
  public void raw(Requests requests) throws Throwable {
    if (!tarn) {
      inC(requests.nextSize(), false);
      return;
    }
    int slot = slots.next();
    if (addresses[slot] != 0) {
      RAW.free(addresses[slot]);
    }
    keep(slot, RAW.allocate(requests.nextSize()));
  }

  @Benchmark
  public void uninitialized(Requests requests) throws Throwable {
    replaceBuffer(requests.nextSize(), false);
  }

  @Benchmark
  public void zeroed(Requests requests) throws Throwable {
    replaceBuffer(requests.nextSize(), true);
  }

  private void replaceBuffer(int size, boolean zeroed) throws Throwable {
    if (!tarn) {
      inC(size, zeroed);
      return;
    }
    int slot = slots.next();
    Buffer old = buffers[slot];
    if (old != null) {
      old.close();
    }
    Buffer buffer = zeroed ? HEAP.allocate(size) : HEAP.allocateUninitialized(size);
    buffer.setByte(0, (byte) 1);
    buffers[slot] = buffer;
  }

  private void inC(long size, boolean zeroed) throws Throwable {
    int slot = slots.next();
    FREE.invokeExact(addresses[slot]);
    keep(slot, zeroed ? (long) CALLOC.invokeExact(1L, size) : (long) MALLOC.invokeExact(size));
  }

  private void keep(int slot, long address) {
    ALL.set(ValueLayout.JAVA_BYTE, address, (byte) 1);
    addresses[slot] = address;
  }
}
