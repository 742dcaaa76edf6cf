package dev.tarn.bench.harness;

import io.netty.util.concurrent.DefaultEventExecutor;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.EventExecutor;
import io.netty.util.concurrent.MultithreadEventExecutorGroup;
import java.util.concurrent.Executor;

/** Runs JMH's workers on real event-loop threads, which Netty's fastest paths require. */
public final class EventLoops extends MultithreadEventExecutorGroup {
  /** JMH calls this by reflection. */
  public EventLoops(int threads, String name) {
    super(threads, new DefaultThreadFactory(name, true));
  }

  @Override
  protected EventExecutor newChild(Executor executor, Object... args) {
    return new DefaultEventExecutor(this, executor);
  }
}
