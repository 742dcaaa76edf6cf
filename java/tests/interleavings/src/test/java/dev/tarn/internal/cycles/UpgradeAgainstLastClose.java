package dev.tarn.internal.cycles;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.WeakNode;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

@JCStressTest
@Outcome(id = "42, 0", expect = ACCEPTABLE, desc = "The upgrade won, and its close was the last")
@Outcome(id = "0, 0", expect = ACCEPTABLE, desc = "The close won")
@State
public class UpgradeAgainstLastClose {
  private final Node node = NativeHeap.shared().newNode(0, 4);
  private final WeakNode weak = node.weak();

  public UpgradeAgainstLastClose() {
    node.setInt(0, 42);
  }

  /** Then takes the freed payload and header, if they are free, and spoils them. */
  @Actor
  public void close() {
    node.close();
    try (Node next = NativeHeap.shared().newNode(0, 4)) {
      next.setInt(0, -1);
    }
  }

  @Actor
  public void upgrade(II_Result result) {
    try (Node upgraded = weak.upgrade()) {
      result.r1 = upgraded == null ? 0 : upgraded.getInt(0);
    }
  }

  @Arbiter
  public void upgradeAgain(II_Result result) {
    try (weak;
        Node upgraded = weak.upgrade()) {
      result.r2 = upgraded == null ? 0 : 1;
    }
  }
}
