package dev.tarn.bench.jmh;

import java.util.Queue;
import org.jctools.queues.atomic.SpscAtomicArrayQueue;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Another thread, which frees all that it is handed. */
public abstract class Elsewhere<T> {
  private final Queue<T> queue = new SpscAtomicArrayQueue<>(1024);
  private volatile boolean stopped;

  abstract void free(T handed) throws Throwable;

  final void hand(T item) {
    while (!queue.offer(item)) {
      Thread.onSpinWait();
    }
  }

  @Setup
  public void start() {
    Thread.ofPlatform().daemon().start(this::freeAll);
  }

  private void freeAll() {
    try {
      while (!stopped) {
        T item = queue.poll();
        if (item != null) {
          free(item);
        } else {
          Thread.onSpinWait();
        }
      }
    } catch (Throwable e) {
      e.printStackTrace();
      Runtime.getRuntime().halt(1); // or the other side would wait for ever
    }
  }

  @TearDown
  public void stop() {
    stopped = true;
  }
}
