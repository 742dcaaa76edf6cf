package dev.tarn;

import dev.tarn.internal.events.Log;
import dev.tarn.internal.ffi.NativeStats;
import dev.tarn.internal.policy.Barometer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** Those who hear of one heap's pressure. The barometer polls only while there are any. */
final class PressureListeners implements IntConsumer {
  private static final List<Pressure> LEVELS = List.of(Pressure.values());

  private final String heap;
  private final Barometer barometer;
  private final List<Consumer<? super Pressure>> listeners = new CopyOnWriteArrayList<>();

  PressureListeners(String heap, Barometer barometer) {
    this.heap = heap;
    this.barometer = barometer;
  }

  Pressure level(NativeStats stats) {
    return LEVELS.get(barometer.read(stats));
  }

  synchronized void add(Consumer<? super Pressure> listener) {
    listeners.add(listener);
    barometer.setListener(this);
  }

  synchronized void remove(Consumer<? super Pressure> listener) {
    if (listeners.remove(listener) && listeners.isEmpty()) {
      barometer.setListener(null);
    }
  }

  @Override
  public void accept(int level) {
    for (Consumer<? super Pressure> each : listeners) {
      try {
        each.accept(LEVELS.get(level));
      } catch (RuntimeException | Error e) {
        Log.get().warn("A pressure listener of heap '{}' failed", heap, e);
      }
    }
  }
}
