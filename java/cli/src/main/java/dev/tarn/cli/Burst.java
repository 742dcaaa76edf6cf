package dev.tarn.cli;

import dev.tarn.Buffer;
import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Fills the heap for a moment and lets go by halves, so that one can watch the memory go back. */
final class Burst implements AutoCloseable {
  private static final long MAX_BYTES = 256 << 20;
  private static final Duration PAUSE = Duration.ofMillis(1500);

  private final NativeHeap heap;
  private @Nullable Thread running;

  Burst(NativeHeap heap) {
    this.heap = heap;
  }

  /** Returns false if one is under way. */
  synchronized boolean start() {
    if (running != null && running.isAlive()) {
      return false;
    }
    running = Thread.ofPlatform().name("burst").daemon().start(this::run);
    return true;
  }

  private void run() {
    List<Buffer> held = new ArrayList<>();
    try {
      for (long left = Math.min(MAX_BYTES, heap.stats().limitBytes() / 2);
          left > 0;
          left -= held.getLast().size()) {
        held.add(
            heap.allocateUninitialized(
                (long) Math.pow(2, ThreadLocalRandom.current().nextDouble(10, 19))));
        held.getLast().fill(0, held.getLast().size(), (byte) 1);
      }
      Thread.sleep(PAUSE);
      Collections.shuffle(held);
      for (int keep = held.size() / 2; held.size() > keep; ) {
        held.removeLast().close();
      }
      Thread.sleep(PAUSE);
    } catch (InterruptedException | HeapExhaustedError _) {
      // The server is stopping, or requests need the room: the burst ends early.
    } finally {
      held.forEach(Buffer::close);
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
