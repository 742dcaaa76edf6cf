package dev.tarn.internal.sampling;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A call stack of a sample. Capturing one takes microseconds and a kilobyte, and naming its frames
 * ten times as long. Most samples end before anybody asks, so a site starts as the capture, and a
 * sample that lasts trades it for a named site that it shares with others.
 *
 * @param kind the type of the handle
 * @param reportsLeaks false where the application has turned leak detection off
 */
record Site(
    Samples owner,
    String kind,
    boolean reportsLeaks,
    @Nullable Throwable capture,
    List<String> frames) {
  static Site here(Samples owner, String kind, boolean reportsLeaks) {
    return new Site(owner, kind, reportsLeaks, new Throwable(), List.of());
  }

  Site named() {
    return capture == null
        ? this
        : owner.intern(new Site(owner, kind, reportsLeaks, null, Frames.of(capture)));
  }

  // Written out, since the generated ones would be linked deep in a user's call stack.

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Site site
        && site.kind.equals(kind)
        && site.reportsLeaks == reportsLeaks
        && site.frames.equals(frames);
  }

  @Override
  public int hashCode() {
    return frames.hashCode();
  }
}
