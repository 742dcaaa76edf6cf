package dev.tarn.bench;

import static dev.tarn.bench.Row.ThreadKind.EVENT_LOOP;
import static dev.tarn.bench.Row.ThreadKind.PLAIN;
import static dev.tarn.bench.Row.ThreadKind.VIRTUAL;

import dev.tarn.bench.Row.ThreadKind;
import java.util.ArrayList;
import java.util.List;

/** Everything that {@code ./tarn bench} times. A row's first word names its family. */
final class Rows {
  private static final List<String> PATTERNS = List.of("proxy", "lognormal");
  private static final List<Integer> LIVE_SETS = List.of(128, 8192, 65_536);

  private final List<Row> rows = new ArrayList<>();

  private Rows() {}

  static List<Row> all() {
    Rows all = new Rows();
    all.byteBufs();
    all.beyondTheUsual();
    all.accesses();
    all.blocks();
    all.arenas();
    all.nodes();
    return all.rows;
  }

  private void byteBufs() {
    for (int size : List.of(300, 20_000, 900_000)) {
      byteBuf(size + " B", "pair", "" + size, 1, EVENT_LOOP);
    }
    for (String pattern : PATTERNS) {
      for (int live : LIVE_SETS) {
        byteBuf("mixed " + pattern + " " + live + " live", "mixed", pattern, live, EVENT_LOOP);
      }
      for (int live : LIVE_SETS) {
        byteBuf("plain thread " + pattern + " " + live + " live", "mixed", pattern, live, PLAIN);
      }
      byteBuf("virtual thread " + pattern + " 128 live", "mixed", pattern, 128, VIRTUAL);
      byteBuf("released elsewhere " + pattern, "handOff", pattern, 1, EVENT_LOOP);
    }
    byteBuf("grown to 300000 B", "grow", "300000", 1, EVENT_LOOP);
    for (String pattern : PATTERNS) {
      String name = "pulse to 256 MiB " + pattern;
      rows.add(new Row(name, "ByteBufBench.pulse", Allocators.NAMES, pattern, 256, EVENT_LOOP, 1));
    }
  }

  private void byteBuf(String name, String method, String pattern, int live, ThreadKind kind) {
    rows.add(
        new Row(
            "bytebuf " + name, "ByteBufBench." + method, Allocators.NAMES, pattern, live, kind, 1));
  }

  /** Sizes, thread counts and growth that the allocator was not tuned on. */
  private void beyondTheUsual() {
    for (int size : List.of(16, (4 << 20) + 1, 32 << 20)) {
      extra(size + " B", "pair", "" + size, 1, 1);
    }
    for (int threads : List.of(2, 16)) {
      extra(threads + " threads lognormal 8192 live", "mixed", "lognormal", 8192, threads);
    }
    for (int size : List.of(6000, 64 << 20)) {
      extra("grown to " + size + " B", "grow", "" + size, 1, 1);
    }
  }

  private void extra(String name, String method, String pattern, int live, int threads) {
    rows.add(
        new Row(
            "held-out " + name,
            "ByteBufBench." + method,
            Allocators.NAMES,
            pattern,
            live,
            EVENT_LOOP,
            threads));
  }

  private void accesses() {
    for (String method :
        List.of(
            "getByte",
            "getLong",
            "setShort",
            "writeAndReadInt",
            "copyArray",
            "copyBuffer",
            "indexOf",
            "forEachByte",
            "setZero",
            "utf8",
            "slice",
            "composite",
            "nioView")) {
      rows.add(
          new Row(
              "access " + method + " 1024 B",
              "AccessBench." + method,
              Allocators.NAMES,
              "1",
              1024,
              EVENT_LOOP,
              1));
    }
  }

  private void blocks() {
    List<String> contenders = List.of("tarn", "libc");
    for (String method : List.of("raw", "uninitialized", "zeroed")) {
      String name = "block " + (method.equals("raw") ? method : method + " Buffer");
      rows.add(new Row(name + " 300 B", "BlockBench." + method, contenders, "300", 1, PLAIN, 1));
      rows.add(
          new Row(
              name + " lognormal 8192 live",
              "BlockBench." + method,
              contenders,
              "lognormal",
              8192,
              PLAIN,
              1));
    }
  }

  private void arenas() {
    arena("confined", 1, 256);
    arena("confined", 8, 256);
    arena("confined", 1000, 256);
    arena("confined", 1, 1 << 20);
    arena("shared", 8, 256);
  }

  private void arena(String kind, int segments, int size) {
    String name = "arena " + kind + " " + segments + " x " + size + " B";
    rows.add(
        new Row(name, "ArenaBench." + kind, List.of("tarn", "jdk"), "" + size, segments, PLAIN, 1));
  }

  private void nodes() {
    node("rings of 8", "rings", 1, 1, 1);
    node("rings into 1000 of 1000000 live", "rings", 1_000_000, 1000, 1);
    node("rings into any of 1000000 live", "rings", 1_000_000, 1_000_000, 1);
    node("trees of 63", "trees", 1, 1, 1);
    node("traversal of 1000", "traversal", 1000, 1, 1);
    node("share and upgrade on 2 threads", "shareAndUpgrade", 1, 1, 2);
  }

  private void node(String name, String method, int live, int entries, int threads) {
    List<String> contenders = List.of("tarn", "objects");
    rows.add(
        new Row(
            "nodes " + name,
            "NodeBench." + method,
            contenders,
            "" + entries,
            live,
            PLAIN,
            threads));
  }
}
