package dev.tarn.internal.events;

import org.jspecify.annotations.Nullable;

/**
 * Flight Recorder events, on a runtime that has the recorder. The first use of an event class sets
 * the recorder up, which takes about 100 ms, so none is used until something else has done that.
 */
public final class Events {
  /** A trim that has begun. */
  public interface Trim {
    void finish(String heap, boolean background, long returned);
  }

  /** A collection that has begun. */
  public interface Collection {
    void finish(String heap, boolean full, long traced, long freed);
  }

  private static final boolean PRESENT = ModuleLayer.boot().findModule("jdk.jfr").isPresent();

  private Events() {}

  /** Also false once an error has cut the initializer of an event class short. */
  public static boolean areRecorded() {
    try {
      return PRESENT && Recorder.isReady();
    } catch (LinkageError _) {
      return false;
    }
  }

  public static @Nullable Trim beginTrim() {
    return areRecorded() ? Recorder.beginTrim() : null;
  }

  public static @Nullable Collection beginCollection() {
    return areRecorded() ? Recorder.beginCollection() : null;
  }

  public static void limitFailure(String heap, long request, long live, long limit) {
    if (areRecorded()) {
      Recorder.limitFailure(heap, request, live, limit);
    }
  }

  /** With no reason it is a pause, and with one a closing. */
  public static void connection(String heap, String name, long bytes, @Nullable String reason) {
    if (areRecorded()) {
      Recorder.connection(heap, name, bytes, reason);
    }
  }

  public static void leak(String heap, long handles, String site) {
    if (areRecorded()) {
      Recorder.leak(heap, handles, site);
    }
  }
}
