package dev.tarn.internal.sampling;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;

/** Where a block or handle was allocated. Cheap to record; the frames are resolved when asked. */
final class AllocationSite {
  private static final int MAX_FRAMES = 32;

  private final Throwable stack = new Throwable();

  /** One frame to a line. Equal sites give equal text. */
  String frames() {
    return Arrays.stream(stack.getStackTrace())
        .dropWhile(frame -> isPlumbing(frame.getClassName()))
        .limit(MAX_FRAMES)
        .map(frame -> "\n\tat " + frame)
        .collect(joining());
  }

  private static boolean isPlumbing(String className) {
    return className.startsWith(AllocationSite.class.getPackageName())
        || className.equals("dev.tarn.RawAllocator");
  }
}
