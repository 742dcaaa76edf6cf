package dev.tarn.internal;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** Tarn's Flight Recorder events. */
public final class Events {
  private Events() {}

  @Category("Tarn")
  abstract static class HeapEvent extends Event {
    @Label("Heap")
    public String heap = "";
  }

  @Name("dev.tarn.Trim")
  @Label("Trim")
  @StackTrace(false)
  public static final class Trim extends HeapEvent {
    @Label("Background")
    public boolean background;

    @Label("Returned")
    @DataAmount
    public long returned;
  }

  @Name("dev.tarn.Collection")
  @Label("Cycle Collection")
  @StackTrace(false)
  public static final class Collection extends HeapEvent {
    @Label("Full")
    public boolean full;

    @Label("Traced Nodes")
    public long traced;

    @Label("Freed Nodes")
    public long freed;
  }

  @Name("dev.tarn.LimitFailure")
  @Label("Limit Failure")
  public static final class LimitFailure extends HeapEvent {
    @Label("Request")
    @DataAmount
    public long request;

    @Label("Live")
    @DataAmount
    public long live;

    @Label("Limit")
    @DataAmount
    public long limit;
  }

  @Name("dev.tarn.Leak")
  @Label("Leak")
  @StackTrace(false)
  public static final class Leak extends HeapEvent {
    @Label("Handles")
    public long handles;

    @Label("Allocation Site")
    public String site = "";
  }
}
