package dev.tarn.cli;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Takes much memory for a moment and lets go by halves, so that one can watch what goes back. */
final class Burst implements AutoCloseable {
  private static final long MAX_BYTES = 256 << 20;
  private static final int LARGE = 128 << 10;
  private static final Duration PAUSE = Duration.ofMillis(1500);

  private final ByteBufAllocator allocator;
  private final long bytes;
  private final AtomicLong heldBytes = new AtomicLong();
  private @Nullable Thread running;

  Burst(ByteBufAllocator allocator, long limit) {
    this.allocator = allocator;
    bytes = Math.min(MAX_BYTES, limit / 2);
  }

  /** How much a burst takes. */
  long bytes() {
    return bytes;
  }

  long heldBytes() {
    return heldBytes.get();
  }

  synchronized boolean isRunning() {
    return running != null && running.isAlive();
  }

  /** Returns false if one is under way. */
  synchronized boolean start() {
    if (isRunning()) {
      return false;
    }
    running = Thread.ofPlatform().name("burst").daemon().start(this::run);
    return true;
  }

  private void run() {
    List<ByteBuf> held = new ArrayList<>();
    try {
      while (heldBytes.get() < bytes) {
        int size = (int) Math.pow(2, ThreadLocalRandom.current().nextDouble(10, 19));
        held.add(size < LARGE ? smallBuffer(size) : largeBuffer(size));
        held.getLast().writeZero(size); // so that RSS shows it
        heldBytes.addAndGet(size);
      }
      Thread.sleep(PAUSE);
      Collections.shuffle(held);
      release(held, held.size() / 2);
      Thread.sleep(PAUSE);
    } catch (InterruptedException | OutOfMemoryError _) {
      // The server is stopping, or requests need the room: the burst ends early.
    } finally {
      release(held, 0);
    }
  }

  // Two sites, so that the profile has holders to compare.
  private ByteBuf smallBuffer(int size) {
    return allocator.directBuffer(size);
  }

  private ByteBuf largeBuffer(int size) {
    return allocator.directBuffer(size);
  }

  private void release(List<ByteBuf> held, int keep) {
    while (held.size() > keep) {
      heldBytes.addAndGet(-held.getLast().readableBytes());
      held.removeLast().release();
    }
  }

  @Override
  public synchronized void close() {
    if (running != null) {
      running.interrupt();
      try {
        running.join();
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
