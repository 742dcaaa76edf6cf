package dev.tarn.bench.overload;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What came of one trial.
 *
 * @param checks the health checks and scrapes
 * @param gauge null with an allocator of Netty's
 */
public record Outcome(Answers healthy, Answers checks, Answers heavy, @Nullable Gauge gauge) {
  /** Times are in seconds from the trial's start. */
  public record Answer(double asked, double ended, @Nullable String failure) {}

  public record Answers(List<Answer> all) {
    public List<Answer> served() {
      return all.stream().filter(each -> each.failure == null).toList();
    }

    public double percentServed() {
      return 100.0 * served().size() / all.size();
    }

    /** {@return how long the slowest of those served took} */
    public double slowestSeconds() {
      return served().stream().mapToDouble(each -> each.ended - each.asked).max().orElse(0);
    }

    public Map<String, Long> failures() {
      return all.stream()
          .map(Answer::failure)
          .filter(Objects::nonNull)
          .collect(Collectors.groupingBy(String::valueOf, Collectors.counting()));
    }

    @Override
    public String toString() {
      return "%d of %d, slowest %.2f s %s"
          .formatted(served().size(), all.size(), slowestSeconds(), failures());
    }
  }
}
