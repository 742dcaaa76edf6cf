package dev.tarn;

import dev.tarn.internal.events.Log;
import dev.tarn.internal.report.Tether;
import java.util.List;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.FlightRecorderListener;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/**
 * A heap's periodic events. Adding one sets Flight Recorder up, which takes about 100 ms, so this
 * waits until something else has done that. Nothing loads it without {@code jdk.jfr}.
 */
final class PeriodicEvents implements FlightRecorderListener {
  private static final int TOP_HOLDERS = 10;

  private final NativeHeap heap;
  private final Tether tether;

  private PeriodicEvents(NativeHeap heap, Tether tether) {
    this.heap = heap;
    this.tether = tether;
  }

  static void register(NativeHeap heap, Tether tether) throws ReflectiveOperationException {
    var listener = tether.proxy(FlightRecorderListener.class, new PeriodicEvents(heap, tether));
    FlightRecorder.addListener(listener);
    tether.removeBy(
        FlightRecorder.class.getMethod("removeListener", FlightRecorderListener.class), listener);
  }

  @Override
  public void recorderInitialized(FlightRecorder recorder) {
    try {
      add(Figures.class, this::recordFigures);
      add(Holder.class, this::recordHolders);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      // The caller is starting somebody's recording, which must not fail for this.
      Log.get().warn("A heap will have no periodic events", e);
    }
  }

  private void add(Class<? extends Event> type, Runnable record)
      throws ReflectiveOperationException {
    Runnable hook = tether.proxy(Runnable.class, record);
    FlightRecorder.addPeriodicEvent(type, hook);
    tether.removeBy(FlightRecorder.class.getMethod("removePeriodicEvent", Runnable.class), hook);
  }

  private void recordFigures() {
    HeapStats stats = heap.stats();
    Figures event = new Figures();
    event.heap = heap.name();
    event.live = stats.liveBytes();
    event.liveBlocks = stats.liveBlocks();
    event.cached = stats.cachedBytes();
    event.metadata = stats.metadataBytes();
    event.committed = stats.committedBytes();
    event.limit = stats.limitBytes();
    event.pressure = stats.pressure().name();
    event.failures = stats.failures();
    event.leaks = stats.leaks();
    event.commit();
  }

  private void recordHolders() {
    List<HeapProfile.Holder> holders = heap.profile().holders();
    for (int index = 0; index < Math.min(TOP_HOLDERS, holders.size()); index++) {
      HeapProfile.Holder holder = holders.get(index);
      Holder event = new Holder();
      event.heap = heap.name();
      event.rank = index + 1;
      event.holder = holder.name();
      event.kind = holder.kind();
      event.live = holder.bytes();
      event.liveBlocks = holder.blocks();
      event.leaked = holder.leakedBytes();
      event.commit();
    }
  }

  @Category("Tarn")
  @StackTrace(false)
  abstract static class LiveEvent extends Event {
    @Label("Heap")
    String heap = "";

    @Label("Live")
    @DataAmount
    long live;

    @Label("Live Blocks")
    long liveBlocks;
  }

  @Name("dev.tarn.HeapFigures")
  @Label("Heap Figures")
  @Period("1 s")
  static final class Figures extends LiveEvent {
    @Label("Cached")
    @DataAmount
    long cached;

    @Label("Metadata")
    @DataAmount
    long metadata;

    @Label("Committed")
    @DataAmount
    long committed;

    @Label("Limit")
    @DataAmount
    long limit;

    @Label("Pressure")
    String pressure = "";

    @Label("Failures")
    long failures;

    @Label("Leaks")
    long leaks;
  }

  @Name("dev.tarn.HeapHolder")
  @Label("Heap Holder")
  @Period("10 s")
  static final class Holder extends LiveEvent {
    @Label("Rank")
    int rank;

    @Label("Holder")
    String holder = "";

    @Label("Kind")
    String kind = "";

    @Label("Leaked")
    @DataAmount
    long leaked;
  }
}
