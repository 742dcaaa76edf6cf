package dev.tarn.internal.events;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** The event classes. Nothing loads them on a runtime without the {@code jdk.jfr} module. */
final class Recorder {
  private static volatile boolean registered;

  private Recorder() {}

  static boolean isReady() {
    if (!registered && FlightRecorder.isInitialized()) {
      for (Event each :
          new Event[] {
            new Trim(), new Collection(), new LimitFailure(), new Leak(), new Paused(), new Closed()
          }) {
        FlightRecorder.register(each.getClass());
      }
      registered = true;
    }
    return registered;
  }

  static Events.Trim beginTrim() {
    return begun(new Trim());
  }

  static Events.Collection beginCollection() {
    return begun(new Collection());
  }

  private static <E extends Event> E begun(E event) {
    event.begin();
    return event;
  }

  static void limitFailure(String heap, long request, long live, long limit) {
    LimitFailure event = new LimitFailure();
    event.request = request;
    event.live = live;
    event.limit = limit;
    event.commitFor(heap);
  }

  static void leak(String heap, long handles, String site) {
    Leak event = new Leak();
    event.handles = handles;
    event.site = site;
    event.commitFor(heap);
  }

  static void connection(String heap, String name, long bytes, @Nullable String reason) {
    ConnectionEvent event = reason == null ? new Paused() : new Closed();
    event.connection = name;
    event.held = bytes;
    if (reason != null && event instanceof Closed closed) {
      closed.reason = reason;
    }
    event.commitFor(heap);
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
  static final class Trim extends HeapEvent implements Events.Trim {
    @Label("Background")
    boolean background;

    @Label("Returned")
    @DataAmount
    long returned;

    @Override
    public void finish(String heap, boolean background, long returned) {
      this.background = background;
      this.returned = returned;
      commitFor(heap);
    }
  }

  @Name("dev.tarn.Collection")
  @Label("Cycle Collection")
  @StackTrace(false)
  static final class Collection extends HeapEvent implements Events.Collection {
    @Label("Full")
    boolean full;

    @Label("Traced Nodes")
    long traced;

    @Label("Freed Nodes")
    long freed;

    @Override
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

  @StackTrace(false)
  abstract static class ConnectionEvent extends HeapEvent {
    @Label("Connection")
    String connection = "";

    @Label("Held")
    @DataAmount
    long held;
  }

  @Name("dev.tarn.ConnectionPaused")
  @Label("Connection Paused")
  static final class Paused extends ConnectionEvent {}

  @Name("dev.tarn.ConnectionClosed")
  @Label("Connection Closed")
  static final class Closed extends ConnectionEvent {
    @Label("Reason")
    String reason = "";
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
