package dev.tarn.internal.events;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/**
 * Tarn's Flight Recorder events. The first use of an event class sets the recorder up, which takes
 * about 100 ms, so none is used until something else has done that.
 */
public final class Events {
  private Events() {}

  public static @Nullable Trim beginTrim() {
    return FlightRecorder.isInitialized() ? begun(new Trim()) : null;
  }

  public static @Nullable Collection beginCollection() {
    return FlightRecorder.isInitialized() ? begun(new Collection()) : null;
  }

  private static <E extends Event> E begun(E event) {
    event.begin();
    return event;
  }

  public static void limitFailure(String heap, long request, long live, long limit) {
    if (FlightRecorder.isInitialized()) {
      LimitFailure event = new LimitFailure();
      event.request = request;
      event.live = live;
      event.limit = limit;
      event.commitFor(heap);
    }
  }

  public static void leak(String heap, long handles, String site) {
    if (FlightRecorder.isInitialized()) {
      Leak event = new Leak();
      event.handles = handles;
      event.site = site;
      event.commitFor(heap);
    }
  }

  @Category("Tarn")
  abstract static class HeapEvent extends Event {
    @Label("Heap")
    String heap = "";

    final void commitFor(String name) {
      heap = name;
      commit();
    }
  }

  @Name("dev.tarn.Trim")
  @Label("Trim")
  @StackTrace(false)
  public static final class Trim extends HeapEvent {
    @Label("Background")
    boolean background;

    @Label("Returned")
    @DataAmount
    long returned;

    public void finish(String heap, boolean background, long returned) {
      this.background = background;
      this.returned = returned;
      commitFor(heap);
    }
  }

  @Name("dev.tarn.Collection")
  @Label("Cycle Collection")
  @StackTrace(false)
  public static final class Collection extends HeapEvent {
    @Label("Full")
    boolean full;

    @Label("Traced Nodes")
    long traced;

    @Label("Freed Nodes")
    long freed;

    public void finish(String heap, boolean full, long traced, long freed) {
      this.full = full;
      this.traced = traced;
      this.freed = freed;
      commitFor(heap);
    }
  }

  @Name("dev.tarn.LimitFailure")
  @Label("Limit Failure")
  static final class LimitFailure extends HeapEvent {
    @Label("Request")
    @DataAmount
    long request;

    @Label("Live")
    @DataAmount
    long live;

    @Label("Limit")
    @DataAmount
    long limit;
  }

  @Name("dev.tarn.Leak")
  @Label("Leak")
  @StackTrace(false)
  static final class Leak extends HeapEvent {
    @Label("Handles")
    long handles;

    @Label("Allocation Site")
    String site = "";
  }
}
