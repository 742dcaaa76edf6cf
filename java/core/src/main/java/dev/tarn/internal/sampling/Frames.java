package dev.tarn.internal.sampling;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tells an application's frames from those of Tarn, the JDK and the frameworks between them. */
public final class Frames {
  private static final int MAX_FRAMES = 48;

  /** Tarn's and the frameworks' wrappers around one call of {@code retain} fit in this many. */
  private static final int NEAR = 14;

  private static final List<String> TARN =
      List.of(
          "dev.tarn.internal.",
          "dev.tarn.Allocator",
          "dev.tarn.OwnedAllocator",
          "dev.tarn.RawAllocator",
          "dev.tarn.Watch",
          "dev.tarn.netty.Origin");

  private static final List<String> FRAMEWORKS =
      List.of(
          "dev.tarn.NativeHeap.",
          "dev.tarn.HeapArena",
          "dev.tarn.Node.",
          "dev.tarn.NodeCursor.",
          "dev.tarn.NodeSpace.",
          "dev.tarn.WeakNode.",
          "dev.tarn.Waiters",
          "dev.tarn.netty.TarnByteBuf.",
          "dev.tarn.netty.TarnByteBufAllocator",
          "dev.tarn.netty.TarnSlice",
          "dev.tarn.netty.BulkByteBuf",
          "dev.tarn.netty.PrimitiveByteBuf",
          "dev.tarn.netty.Guard",
          "dev.tarn.netty.Overload",
          "dev.tarn.arrow.Tarn",
          "dev.tarn.jetty.Tarn",
          "java.",
          "jdk.",
          "sun.",
          "kotlin.",
          "scala.",
          "reactor.",
          "org.springframework.",
          "org.eclipse.jetty.",
          "org.apache.arrow.",
          "io.grpc.",
          "io.vertx.",
          "io.micronaut.");

  private static final StackWalker WALKER =
      StackWalker.getInstance(Set.of(StackWalker.Option.DROP_METHOD_INFO), NEAR + 2);

  private Frames() {}

  /** Innermost first, from below the sampler's own. Equal frames share one string. */
  static List<String> of(Throwable capture) {
    List<String> frames = new ArrayList<>();
    for (StackTraceElement each : capture.getStackTrace()) {
      if (frames.size() < MAX_FRAMES && !(frames.isEmpty() && in(TARN, each.getClassName()))) {
        String line = each.getLineNumber() >= 0 ? ":" + each.getLineNumber() : "";
        String place = each.getFileName() != null ? each.getFileName() + line : "Unknown Source";
        frames.add((each.getClassName() + "." + each.getMethodName() + "(" + place + ")").intern());
      }
    }
    return List.copyOf(frames);
  }

  /** Whether an application's code is about to call this, with no pipeline between the two. */
  static boolean callerIsApplication() {
    return WALKER.walk(new NearestCaller());
  }

  /** The frames from the application's innermost on, or failing that from a framework's. */
  public static List<String> fromHolder(List<String> frames) {
    int first = 0;
    while (first < frames.size() && !isApplication(frames.get(first))) {
      first++;
    }
    if (first == frames.size()) {
      first = 0;
      while (first < frames.size() - 1 && isBufferCode(frames.get(first))) {
        first++;
      }
    }
    return frames.subList(first, frames.size());
  }

  /** One to a line, as in a stack trace. */
  public static String text(List<String> frames) {
    return frames.isEmpty() ? "" : "\n\tat " + String.join("\n\tat ", frames);
  }

  private static boolean isBufferCode(String frame) {
    return frame.startsWith("dev.tarn.") || frame.contains("netty.buffer.");
  }

  private static boolean isApplication(String frame) {
    return !frame.contains("io.netty.")
        && !frame.contains(".shaded.")
        && !in(TARN, frame)
        && !in(FRAMEWORKS, frame);
  }

  private static boolean in(List<String> prefixes, String frame) {
    for (String each : prefixes) {
      if (frame.startsWith(each)) {
        return true;
      }
    }
    return false;
  }

  private static final class NearestCaller
      implements Function<Stream<StackWalker.StackFrame>, Boolean> {
    @Override
    public Boolean apply(Stream<StackWalker.StackFrame> frames) {
      Iterator<StackWalker.StackFrame> each = frames.iterator();
      for (int depth = 0; depth < NEAR && each.hasNext(); depth++) {
        String name = each.next().getClassName();
        if (name.endsWith("ChannelHandlerContext")) {
          return false;
        }
        if (isApplication(name + ".")) {
          return true;
        }
      }
      return false;
    }
  }
}
