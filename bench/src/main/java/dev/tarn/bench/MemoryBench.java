package dev.tarn.bench;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.imageio.ImageIO;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.plot.XYPlot;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Runs each {@link MemoryCase} for each allocator, and tabulates and plots RSS. */
final class MemoryBench {
  private static final List<Map.Entry<String, String>> CASES =
      List.of(
          Map.entry("burst", "A 1 GiB burst, all released"),
          Map.entry("shifting", "Five 400 MiB size bands, 2% of each kept"));
  private static final List<Color> COLORS =
      List.of(new Color(0x0072b2), new Color(0xe69f00), new Color(0xcc79a7), Color.DARK_GRAY);
  private static final int WIDTH = 600;
  private static final int HEIGHT = 380;

  private MemoryBench() {}

  static void run(Path chart) throws IOException, InterruptedException {
    System.setProperty("java.awt.headless", "true");
    List<XYSeriesCollection> results = new ArrayList<>();
    System.out.println("| Case, MiB | Live | " + String.join(" | ", Allocators.NAMES) + " |");
    System.out.println("|---|" + "---:|".repeat(Allocators.NAMES.size() + 1));
    for (Map.Entry<String, String> each : CASES) {
      XYSeriesCollection lines = new XYSeriesCollection();
      XYSeries live = new XYSeries("live (in Tarn's run)");
      for (String allocator : Allocators.NAMES) {
        XYSeries ownLive = lines.getSeriesCount() == 0 ? live : new XYSeries("");
        lines.addSeries(measure(each.getKey(), allocator, ownLive));
      }
      lines.addSeries(live);
      printRow(each.getValue() + ": peak", lines, true);
      printRow(each.getValue() + ": 10 s later", lines, false);
      results.add(lines);
    }
    plot(results, chart);
    System.out.println("\nThe chart is in " + chart);
  }

  private static XYSeries measure(String name, String allocator, XYSeries live)
      throws IOException, InterruptedException {
    XYSeries rss = new XYSeries(allocator);
    for (String line : ChildJvm.run(MemoryCase.class, List.of(), name, allocator)) {
      String[] fields = line.split(" ", -1);
      live.add(Double.parseDouble(fields[0]), Double.parseDouble(fields[1]));
      rss.add(Double.parseDouble(fields[0]), Double.parseDouble(fields[2]));
    }
    return rss;
  }

  private static void printRow(String name, XYSeriesCollection lines, boolean peak) {
    StringBuilder row = new StringBuilder("| " + name + " |");
    int count = lines.getSeriesCount();
    for (int i = 0; i < count; i++) {
      XYSeries line = lines.getSeries((i + count - 1) % count); // live comes first
      double value = peak ? line.getMaxY() : line.getY(line.getItemCount() - 1).doubleValue();
      row.append(String.format(Locale.ROOT, " %,.0f |", value));
    }
    System.out.println(row);
  }

  private static void plot(List<XYSeriesCollection> results, Path file) throws IOException {
    BufferedImage image =
        new BufferedImage(WIDTH * results.size(), HEIGHT, BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = image.createGraphics();
    for (int i = 0; i < results.size(); i++) {
      JFreeChart chart =
          ChartFactory.createXYLineChart(
              CASES.get(i).getValue(), "seconds", "RSS above the idle JVM, MiB", results.get(i));
      chart.getTitle().setFont(chart.getTitle().getFont().deriveFont(16f));
      XYPlot plot = chart.getXYPlot();
      plot.setBackgroundPaint(Color.WHITE);
      plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
      for (int line = 0; line < COLORS.size(); line++) {
        plot.getRenderer().setSeriesPaint(line, COLORS.get(line));
        plot.getRenderer().setSeriesStroke(line, new BasicStroke(line < 3 ? 2.5f : 1f));
      }
      chart.draw(canvas, new Rectangle(i * WIDTH, 0, WIDTH, HEIGHT));
    }
    Files.createDirectories(file.toAbsolutePath().getParent());
    ImageIO.write(image, "png", file.toFile());
  }
}
