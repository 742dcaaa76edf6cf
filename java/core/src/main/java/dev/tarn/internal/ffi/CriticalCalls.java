package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.UndeclaredThrowableException;

/**
 * The wait-free functions of tarn.h as critical downcalls, which skip the thread state change. A
 * safepoint waits for such a call, so nothing that can block belongs here. jextract emits no linker
 * options, hence these handles beside its own.
 */
public final class CriticalCalls {
  private static final MethodHandle TRY_ALLOCATE =
      link(tarn_h.tarn_try_allocate$address(), tarn_h.tarn_try_allocate$descriptor());
  private static final MethodHandle TRY_ALLOCATE_ALIGNED =
      link(
          tarn_h.tarn_try_allocate_aligned$address(),
          tarn_h.tarn_try_allocate_aligned$descriptor());
  private static final MethodHandle TRY_ALLOCATE_ZEROED =
      link(tarn_h.tarn_try_allocate_zeroed$address(), tarn_h.tarn_try_allocate_zeroed$descriptor());
  private static final MethodHandle TRY_FREE =
      link(tarn_h.tarn_try_free$address(), tarn_h.tarn_try_free$descriptor());
  private static final MethodHandle BLOCK_SIZE =
      link(tarn_h.tarn_block_size$address(), tarn_h.tarn_block_size$descriptor());
  private static final MethodHandle ZERO =
      link(tarn_h.tarn_zero$address(), tarn_h.tarn_zero$descriptor());
  private static final MethodHandle FIND =
      link(tarn_h.tarn_find$address(), tarn_h.tarn_find$descriptor());

  private CriticalCalls() {}

  private static MethodHandle link(MemorySegment address, FunctionDescriptor descriptor) {
    return Linker.nativeLinker().downcallHandle(address, descriptor, Linker.Option.critical(false));
  }

  public static long tryAllocate(long heap, long size) {
    try {
      return (long) TRY_ALLOCATE.invokeExact(heap, size);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateAligned(long heap, long size, long alignment) {
    try {
      return (long) TRY_ALLOCATE_ALIGNED.invokeExact(heap, size, alignment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateZeroed(long heap, long size, long alignment) {
    try {
      return (long) TRY_ALLOCATE_ZEROED.invokeExact(heap, size, alignment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryFree(long heap, long address) {
    try {
      return (long) TRY_FREE.invokeExact(heap, address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long blockSize(long heap, long address) {
    try {
      return (long) BLOCK_SIZE.invokeExact(heap, address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Unchecked; for up to {@code TARN_MAX_ZEROED} bytes. */
  public static void zero(long address, long length) {
    try {
      ZERO.invokeExact(address, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  /** Unchecked; for up to {@code TARN_MAX_ZEROED} bytes. */
  public static long find(long address, long length, long value) {
    try {
      return (long) FIND.invokeExact(address, length, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return new UndeclaredThrowableException(thrown);
  }
}
