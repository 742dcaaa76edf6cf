package dev.tarn.bench.process;

import dev.tarn.bench.harness.Children;
import dev.tarn.bench.harness.Turns;
import dev.tarn.bench.report.Table;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Builds bench/native/blocks.c, and runs its rows for Tarn's two kinds of block and four peers. */
public final class NativeBench {
  private static final List<String> ROWS = List.of("300", "20000", "900000", "mixed", "elsewhere");
  private static final List<String> CONTENDERS =
      List.of("tarn", "raw", "glibc", "jemalloc", "mimalloc", "tcmalloc");

  private NativeBench() {}

  public static void run(int rounds, String mimalloc) throws Exception {
    Path build = Path.of(System.getProperty("tarn.root"), "java/core/target/native");
    Children.output(new ProcessBuilder("cmake", "--build", "" + build, "--target", "blocks_bench"));
    Path program = build.resolve("blocks_bench");
    Table.head("C, ns", Stream.concat(CONTENDERS.stream(), Stream.of("Ratio", "To mimalloc")));
    Table.Ratios toBest = new Table.Ratios();
    Table.Ratios toMimalloc = new Table.Ratios();
    for (String row : ROWS) {
      List<Double> nanos =
          Turns.take(3 * rounds, CONTENDERS, each -> time(program, row, each, mimalloc)).stream()
              .map(times -> Turns.median(times, each -> each))
              .toList();
      double tarn = nanos.getFirst();
      Table.line(
          Character.isDigit(row.charAt(0)) ? row + " B" : row,
          Stream.concat(
              nanos.stream().map(Table::figure),
              Stream.of(
                  toBest.add(Collections.min(nanos.subList(2, nanos.size())) / tarn),
                  toMimalloc.add(nanos.get(CONTENDERS.indexOf("mimalloc")) / tarn))));
    }
    toBest.printSummary("Ratio");
    toMimalloc.printSummary("To mimalloc");
  }

  private static double time(Path program, String row, String contender, String mimalloc)
      throws IOException, InterruptedException {
    ProcessBuilder process = new ProcessBuilder("" + program, row, contender);
    String library =
        switch (contender) {
          case "jemalloc" -> "libjemalloc.so.2";
          case "tcmalloc" -> "libtcmalloc_minimal.so.4";
          case "mimalloc" -> mimalloc;
          default -> "";
        };
    process.environment().put("LD_PRELOAD", library);
    return Double.parseDouble(Children.output(process).getFirst());
  }
}
