package dev.tarn.internal.cycles;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.I_Result;

@JCStressTest
@Outcome(id = "1", expect = ACCEPTABLE, desc = "The old node")
@Outcome(id = "2", expect = ACCEPTABLE, desc = "The new node, with its payload")
@State
public class LoadAgainstStore {
  private final Node holder = NativeHeap.shared().newNode(1, 0);
  private final Node old = numbered(1);

  public LoadAgainstStore() {
    holder.store(0, old);
  }

  private static Node numbered(int number) {
    Node node = NativeHeap.shared().newNode(0, 4);
    node.setInt(0, number);
    return node;
  }

  /** The old node dies at its close, and a stranger takes its header at once. */
  @Actor
  public void store() {
    try (Node next = numbered(2)) {
      holder.store(0, next);
    }
    old.close();
    numbered(-1).close();
  }

  @Actor
  public void load(I_Result result) {
    try (Node loaded = holder.load(0)) {
      result.r1 = loaded.getInt(0);
    }
  }

  @Arbiter
  public void release(I_Result result) {
    holder.close();
  }
}
