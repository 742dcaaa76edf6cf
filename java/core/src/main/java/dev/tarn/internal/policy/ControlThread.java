package dev.tarn.internal.policy;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * The one daemon thread that does the background work of all heaps. It starts with the first task
 * and ends a while after the last.
 */
public final class ControlThread {
  private static final ScheduledThreadPoolExecutor EXECUTOR =
      new ScheduledThreadPoolExecutor(1, ControlThread::newThread);

  static {
    EXECUTOR.setRemoveOnCancelPolicy(true);
    EXECUTOR.setKeepAliveTime(10, TimeUnit.SECONDS);
    EXECUTOR.allowCoreThreadTimeOut(true);
  }

  private ControlThread() {}

  // It inherits nothing from whichever thread happens to start it.
  private static Thread newThread(Runnable work) {
    Thread thread =
        Thread.ofPlatform()
            .name("tarn-control")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(work);
    thread.setContextClassLoader(null);
    return thread;
  }

  public static Future<?> every(Duration period, Runnable task) {
    long nanos = period.toNanos();
    return EXECUTOR.scheduleWithFixedDelay(logged(task), nanos, nanos, TimeUnit.NANOSECONDS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // the task logs its own failure
  public static void after(Duration delay, Runnable task) {
    EXECUTOR.schedule(logged(task), delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  // A periodic task that threw would never run again.
  private static Runnable logged(Runnable task) {
    return () -> {
      try {
        task.run();
      } catch (RuntimeException | Error e) {
        LoggerFactory.getLogger(ControlThread.class).error("Background work failed", e);
      }
    };
  }
}
