package dev.tarn.bench.harness;

import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Starts each iteration on a full second, outside the timing. */
@State(Scope.Thread)
public class Pause {
  @Setup(Level.Iteration)
  public void untilNextSecond() throws InterruptedException {
    Thread.sleep(1000 - System.currentTimeMillis() % 1000);
  }
}
