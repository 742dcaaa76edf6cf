package dev.tarn.internal.ffi;

import dev.tarn.internal.ffi.bindings.tarn_h;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.UndeclaredThrowableException;

/**
 * The try functions of tarn.h as critical downcalls, which skip the thread state change. A
 * safepoint waits for such a call, so nothing that can block belongs here. Whoever gets {@code
 * TARN_RETRY} must go on to an ordinary downcall, as that is a loop's only safepoint poll. jextract
 * emits no linker options, hence these handles beside its own.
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
  private static final MethodHandle TRY_BLOCK_SIZE =
      link(tarn_h.tarn_try_block_size$address(), tarn_h.tarn_try_block_size$descriptor());
  private static final MethodHandle TRY_ALLOCATE_OWNED =
      link(tarn_h.tarn_try_allocate_owned$address(), tarn_h.tarn_try_allocate_owned$descriptor());
  private static final MethodHandle TRY_ALLOCATE_OWNED_ZEROED =
      link(
          tarn_h.tarn_try_allocate_owned_zeroed$address(),
          tarn_h.tarn_try_allocate_owned_zeroed$descriptor());
  private static final MethodHandle TRY_FREE_OWNED =
      link(tarn_h.tarn_try_free_owned$address(), tarn_h.tarn_try_free_owned$descriptor());
  private static final MethodHandle TRY_OWNED_SIZE =
      link(tarn_h.tarn_try_owned_size$address(), tarn_h.tarn_try_owned_size$descriptor());
  private static final MethodHandle TRY_ZERO =
      link(tarn_h.tarn_try_zero$address(), tarn_h.tarn_try_zero$descriptor());
  private static final MethodHandle TRY_FIND =
      link(tarn_h.tarn_try_find$address(), tarn_h.tarn_try_find$descriptor());

  private CriticalCalls() {}

  private static MethodHandle link(MemorySegment address, FunctionDescriptor descriptor) {
    return Linker.nativeLinker().downcallHandle(address, descriptor, Linker.Option.critical(false));
  }

  public static long tryAllocate(long zone, long size) {
    try {
      return (long) TRY_ALLOCATE.invokeExact(zone, size);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateAligned(long zone, long size, long alignment) {
    try {
      return (long) TRY_ALLOCATE_ALIGNED.invokeExact(zone, size, alignment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateZeroed(long zone, long size, long alignment) {
    try {
      return (long) TRY_ALLOCATE_ZEROED.invokeExact(zone, size, alignment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryFree(long zone, long address) {
    try {
      return (long) TRY_FREE.invokeExact(zone, address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryBlockSize(long zone, long address) {
    try {
      return (long) TRY_BLOCK_SIZE.invokeExact(zone, address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateOwned(long zone, long size) {
    try {
      return (long) TRY_ALLOCATE_OWNED.invokeExact(zone, size);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryAllocateOwnedZeroed(long zone, long size, long alignment) {
    try {
      return (long) TRY_ALLOCATE_OWNED_ZEROED.invokeExact(zone, size, alignment);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryFreeOwned(long zone, long address, long size) {
    try {
      return (long) TRY_FREE_OWNED.invokeExact(zone, address, size);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryOwnedSize(long zone, long address) {
    try {
      return (long) TRY_OWNED_SIZE.invokeExact(zone, address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryZero(long address, long length) {
    try {
      return (long) TRY_ZERO.invokeExact(address, length);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  public static long tryFind(long address, long length, long value) {
    try {
      return (long) TRY_FIND.invokeExact(address, length, value);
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
