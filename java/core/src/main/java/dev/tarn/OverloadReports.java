package dev.tarn;

import dev.tarn.internal.events.Events;
import dev.tarn.internal.events.Log;
import dev.tarn.internal.policy.Clock;
import dev.tarn.internal.policy.RateLimit;
import dev.tarn.spi.Overload;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Counts, records and logs what guards do for one heap. */
final class OverloadReports implements Overload {
  private static final Duration BETWEEN_LINES = Duration.ofSeconds(10);

  final AtomicLong pauses = new AtomicLong();
  final AtomicLong closings = new AtomicLong();
  private final String heap;
  private final RateLimit pauseLines;
  private final RateLimit closingLines;

  OverloadReports(String heap, Clock clock) {
    this.heap = heap;
    pauseLines = new RateLimit(clock, BETWEEN_LINES);
    closingLines = new RateLimit(clock, BETWEEN_LINES);
  }

  @Override
  public void paused(String connection, long bytes) {
    pauses.incrementAndGet();
    Events.connection(heap, connection, bytes, null);
    log(pauseLines, "paused", connection, bytes, "that is more than its fair share");
  }

  @Override
  public void closed(String connection, long bytes, String reason) {
    closings.incrementAndGet();
    Events.connection(heap, connection, bytes, reason);
    log(closingLines, "closed", connection, bytes, reason);
  }

  private void log(RateLimit lines, String action, String connection, long bytes, String reason) {
    long count = lines.pass();
    if (count > 0) {
      Log.get()
          .warn(
              "Heap '{}' is near its limit, and {} {}, which held {} bytes: {}."
                  + " It has {} {} since the last such line",
              Log.printable(heap),
              action,
              Log.printable(connection),
              bytes,
              reason,
              action,
              count);
    }
  }
}
