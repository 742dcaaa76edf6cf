package dev.tarn.bench.jmh;

import dev.tarn.bench.harness.Sizes;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** What one benchmark thread asks for. */
@State(Scope.Thread)
public class Requests {
  /** See {@link Sizes}. */
  @Param("proxy")
  public String pattern;

  /** How many are held at a time. */
  @Param("1")
  public int live;

  private Sizes sizes;
  private int size;

  @Setup
  public void draw() {
    sizes = new Sizes(pattern);
    size = sizes.next();
  }

  /** Fetched one call ahead, so that no contender waits for the harness's loads. */
  int nextSize() {
    int current = size;
    size = sizes.next();
    return current;
  }
}
