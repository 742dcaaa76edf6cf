package dev.tarn.netty;

import java.io.IOException;

/**
 * Tells a channel's handlers that the {@link OverloadGuard} has closed it, and why. It is an {@code
 * IOException} so that they treat it as they treat a connection reset by the peer.
 */
public final class OverloadException extends IOException {
  private static final long serialVersionUID = 1;

  OverloadException(String heap, long bytes, String reason) {
    super(
        "Closed to relieve the overloaded heap '"
            + heap
            + "': the connection held "
            + bytes
            + " bytes, and "
            + reason);
  }
}
