package dev.tarn;

import java.io.Serial;

/**
 * A request did not fit under its heap's limit even after a trim, or the OS refused address space.
 * The heap is unharmed, and serves later requests that fit.
 */
public final class HeapExhaustedError extends OutOfMemoryError {
  @Serial private static final long serialVersionUID = 1;

  HeapExhaustedError(String message) {
    super(message);
  }
}
