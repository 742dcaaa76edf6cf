package dev.tarn.bench.harness;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Contenders take turns, round by round, since a machine's speed drifts. */
public final class Turns {
  public interface Measurement<C, R> {
    R of(C contender) throws Exception;
  }

  private Turns() {}

  /** Returns each contender's results. */
  public static <C, R> List<List<R>> take(
      int rounds, List<C> contenders, Measurement<C, R> measurement) throws Exception {
    List<List<R>> results = contenders.stream().<List<R>>map(_ -> new ArrayList<>()).toList();
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < contenders.size(); i++) {
        results.get(i).add(measurement.of(contenders.get(i)));
      }
    }
    return results;
  }

  public static <R> R median(List<R> results, ToDoubleFunction<R> figure) {
    List<R> sorted = results.stream().sorted(Comparator.comparingDouble(figure)).toList();
    return sorted.get(sorted.size() / 2);
  }
}
