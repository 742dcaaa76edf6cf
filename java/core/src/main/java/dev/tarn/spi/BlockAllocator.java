package dev.tarn.spi;

import org.jspecify.annotations.Nullable;

/**
 * A heap's blocks by address; {@code NativeHeap.raw()} returns one. Any thread may call any method.
 * Only Tarn implements this interface, and it may gain methods.
 *
 * <p>A request that does not fit under the heap's limit throws {@code HeapExhaustedError}. An
 * address that is foreign, of another heap or inside a block is refused with {@link
 * IllegalArgumentException}. One that is already free is refused too, with {@link
 * IllegalStateException} while its chunk lasts, until the heap hands it out again. So is the
 * address of a {@code Buffer}, a {@code ByteBuf} or another of the {@link OwnedBlocks}. A refused
 * call changes nothing.
 */
public interface BlockAllocator {
  /**
   * {@return the address of uninitialized bytes, a multiple of 16}
   *
   * @param size how many; 0 gets a block too
   */
  long allocate(long size);

  /**
   * {@return the address of uninitialized bytes, a multiple of {@code alignment}}
   *
   * @param size how many
   * @param alignment a power of two up to 2 MiB
   */
  long allocate(long size, long alignment);

  /**
   * {@return the address of zeroed bytes} A large block's fresh pages stay untouched.
   *
   * @param size how many
   * @param alignment a power of two up to 2 MiB
   */
  long allocateZeroed(long size, long alignment);

  /**
   * The usual case of {@link #allocate(long)}, for an adapter that gives all other cases one
   * out-of-line method. It takes no lock and never waits for memory.
   *
   * @param size how many bytes
   * @param watchable whether the caller offers its handles to {@link #watch}
   * @return an address that needs no such offer, or a negative number: call both methods instead
   */
  long tryAllocate(long size, boolean watchable);

  /**
   * Frees a block. It works on a closed heap too.
   *
   * @param address of a live block
   */
  void free(long address);

  /**
   * {@return how many bytes of a block may be used, which is at least what was asked for}
   *
   * @param address of a live block
   */
  long blockSize(long address);

  /**
   * Makes a block larger, in place where it can. If it moves, an alignment above 16 is lost. If
   * this throws, the block is as it was.
   *
   * @param address of a live block
   * @param size the bytes that it must have
   * @param keep how many of its first bytes move with it
   * @return its address from now on
   */
  long grow(long address, long size, long keep);

  /**
   * Offers a new handle to the heap's leak tracking.
   *
   * @param kind what leak reports call the handle's type
   * @return nearly always null; otherwise keep it in the handle alone, and close it with the handle
   */
  @Nullable LeakWatch watch(String kind);

  /**
   * Offers a new handle to the heap's profile, and to its leak tracking.
   *
   * @param kind what both call the handle's type
   * @param address of its block
   * @return as {@link #watch(String)} does
   */
  @Nullable LeakWatch watch(String kind, long address);
}
