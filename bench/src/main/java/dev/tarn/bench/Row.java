package dev.tarn.bench;

import java.util.List;

/**
 * One line of the table: a benchmark with its settings, run for each contender.
 *
 * @param benchmark class and method, such as {@code ByteBufBench.pair}
 * @param contenders Tarn, and then its peers
 */
record Row(
    String name,
    String benchmark,
    List<String> contenders,
    String pattern,
    int live,
    ThreadKind threadKind,
    int threads) {

  enum ThreadKind {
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
