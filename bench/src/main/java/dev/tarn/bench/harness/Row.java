package dev.tarn.bench.harness;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One line of the table: a benchmark with its settings, run for each contender.
 *
 * @param benchmark class and method, such as {@code ByteBufBench.pair}
 * @param contenders Tarn, and then its peers
 * @param parameters values for the benchmark's {@code @Param} fields
 */
public record Row(
    String name,
    String benchmark,
    List<String> contenders,
    Map<String, String> parameters,
    ThreadKind threadKind,
    int threads) {

  public Row(String name, String benchmark, List<String> contenders, ThreadKind threadKind) {
    this(name, benchmark, contenders, Map.of(), threadKind, 1);
  }

  public Row with(String parameter, Object value) {
    Map<String, String> more = new HashMap<>(parameters);
    more.put(parameter, value.toString());
    return new Row(name, benchmark, contenders, more, threadKind, threads);
  }

  /** The parameters of the benchmarks' {@code Requests}. */
  public Row requesting(Object pattern, int live) {
    return with("pattern", pattern).with("live", live);
  }

  public Row on(ThreadKind kind, int count) {
    return new Row(name, benchmark, contenders, parameters, kind, count);
  }

  /** The first word of the name. Each family gets a table of its own. */
  public String family() {
    return name.substring(0, name.indexOf(' '));
  }

  public enum ThreadKind {
    EVENT_LOOP("-Djmh.executor=CUSTOM", "-Djmh.executor.class=" + EventLoops.class.getName()),
    PLAIN("-Djmh.executor=PLATFORM"),
    VIRTUAL("-Djmh.executor=VIRTUAL");

    private final String flags;

    ThreadKind(String... flags) {
      this.flags = String.join(" ", flags);
    }

    List<String> jvmFlags() {
      return List.of(flags.split(" ", -1));
    }
  }
}
