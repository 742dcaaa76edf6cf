package dev.tarn.testing;

import java.util.ArrayList;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Runs test code on other threads, and passes its failures on. */
public final class Threads {
  public interface Task {
    void run(int index) throws Exception;
  }

  private Threads() {}

  /** Waits for a condition with no deadline of its own: every test has a timeout. */
  public static ConditionFactory await() {
    return Awaitility.await().forever();
  }

  /** Starts {@code count} platform threads at the same moment, and waits for them all. */
  public static void inParallel(int count, Task task) throws Exception {
    var start = new CyclicBarrier(count);
    var running = new ArrayList<FutureTask<Void>>();
    for (int i = 0; i < count; i++) {
      int index = i;
      running.add(
          start(
              () -> {
                start.await();
                task.run(index);
                return null;
              }));
    }
    for (var each : running) {
      join(each);
    }
  }

  public static void onAnotherThread(Runnable task) throws Exception {
    inParallel(1, _ -> task.run());
  }

  public static <T> FutureTask<T> start(Callable<T> task) {
    var future = new FutureTask<>(task);
    Thread.ofPlatform().daemon().start(future);
    return future;
  }

  public static <T> T join(FutureTask<T> task) throws Exception {
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw (Exception) e.getCause();
    }
  }
}
