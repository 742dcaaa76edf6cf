package dev.tarn.netty;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import dev.tarn.NativeHeap;
import io.netty.buffer.ByteBuf;
import io.netty.util.IllegalReferenceCountException;
import io.netty.util.ResourceLeakDetector;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Races on one ByteBuf. A block that is freed twice makes an actor throw, which fails its test. */
public final class Resizes {
  static {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
  }

  private Resizes() {}

  private static ByteBuf newBuffer() {
    return TarnByteBufAllocator.DEFAULT.directBuffer(16).writeInt(42);
  }

  private static void judge(ByteBuf buffer, II_Result result) {
    boolean fits =
        NativeHeap.shared().owned().blockSize(buffer.memoryAddress()) >= buffer.capacity();
    result.r1 = fits ? buffer.capacity() : -1;
    result.r2 = buffer.getInt(0);
    buffer.release();
  }

  @JCStressTest
  @Outcome(
      id = {"100, 42", "300, 42"},
      expect = ACCEPTABLE,
      desc = "The later one holds")
  @State
  public static class GrowthAgainstGrowth {
    private final ByteBuf buffer = newBuffer();

    @Actor
    public void grow() {
      buffer.capacity(100);
    }

    @Actor
    public void growMore() {
      buffer.capacity(300);
    }

    @Arbiter
    public void check(II_Result result) {
      judge(buffer, result);
    }
  }

  @JCStressTest
  @Outcome(
      id = {"8, 42", "300, 42"},
      expect = ACCEPTABLE,
      desc = "The later one holds")
  @State
  public static class GrowthAgainstShrinking {
    private final ByteBuf buffer = newBuffer();

    @Actor
    public void grow() {
      buffer.capacity(300);
    }

    @Actor
    public void shrink() {
      buffer.capacity(8);
    }

    @Arbiter
    public void check(II_Result result) {
      judge(buffer, result);
    }
  }

  @JCStressTest
  @Outcome(
      id = "300, 1",
      expect = ACCEPTABLE,
      desc = "It grew, and the release freed the new block")
  @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "The release won")
  @State
  public static class GrowthAgainstRelease {
    private final ByteBuf buffer = newBuffer();

    @Actor
    public void grow(II_Result result) {
      try {
        result.r1 = buffer.capacity(300).capacity();
      } catch (IllegalReferenceCountException _) {
        result.r1 = 0;
      }
    }

    @Actor
    public void release(II_Result result) {
      result.r2 = buffer.release() ? 1 : 0;
    }

    /** A growth that outlived the release would have left a live address. */
    @Arbiter
    public void check(II_Result result) {
      if (((TarnByteBuf) buffer).start() >= 0) {
        result.r2 = -1;
      }
    }
  }
}
