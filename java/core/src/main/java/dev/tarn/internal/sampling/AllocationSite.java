package dev.tarn.internal.sampling;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Set;

/** Where a block or handle was allocated. Cheap to record; the frames are resolved when asked. */
final class AllocationSite {
  private static final int MAX_FRAMES = 32;
  private static final Set<String> PLUMBING =
      Set.of(
          AllocationSite.class.getName(),
          BlockTracer.class.getName(),
          LeakSampler.class.getName(),
          "dev.tarn.RawAllocator");

  private final Throwable stack = new Throwable();

  /** One frame to a line. Equal sites give equal text. */
  String frames() {
    return Arrays.stream(stack.getStackTrace())
        .dropWhile(frame -> PLUMBING.contains(frame.getClassName()))
        .limit(MAX_FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(joining());
  }
}
