package dev.tarn.bench.harness;

import java.lang.foreign.Arena;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/**
 * Leaves the kernel with free pages that were just in use. In a virtual machine any other page may
 * cost a fault in the host too, which takes up to ten times as long and comes at random.
 */
@State(Scope.Thread)
public class BackedPages {
  private static final long BYTES = 128 << 20;

  @Setup(Level.Iteration)
  public void touchAndFree() {
    try (Arena arena = Arena.ofConfined()) {
      arena.allocate(BYTES);
    }
  }
}
