package dev.tarn.bench.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.imageio.ImageIO;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.ui.RectangleAnchor;
import org.jfree.chart.ui.TextAnchor;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.xy.XYSeriesCollection;

/** The README's pictures. */
public final class Charts {
  private static final List<Color> COLORS =
      List.of(new Color(0x0072b2), new Color(0xe69f00), new Color(0xcc79a7), Color.DARK_GRAY);

  /** Longer bars are cut off, so that one outlier does not flatten the rest. */
  private static final double LONGEST_BAR = 6;

  private Charts() {}

  /** One bar for each row. */
  public static void ratios(Map<String, Double> results, Path file) throws IOException {
    DefaultCategoryDataset bars = new DefaultCategoryDataset();
    DecimalFormat format = new DecimalFormat("0.0x", DecimalFormatSymbols.getInstance(Locale.ROOT));
    results.forEach(
        (name, ratio) -> {
          String cutOff = ratio > LONGEST_BAR ? " (" + format.format(ratio) + ")" : "";
          bars.addValue(ratio, "Tarn", name + cutOff);
        });
    JFreeChart chart =
        ChartFactory.createBarChart(
            "Tarn's speed over the best peer's",
            null,
            null,
            bars,
            PlotOrientation.HORIZONTAL,
            false,
            false,
            false);
    CategoryPlot plot = chart.getCategoryPlot();
    plot.getDomainAxis().setMaximumCategoryLabelWidthRatio(0.5f);
    plot.getRangeAxis().setRange(0, LONGEST_BAR);
    plot.setRangeAxisLocation(AxisLocation.BOTTOM_OR_LEFT);
    plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
    plot.addRangeMarker(new ValueMarker(1, COLORS.get(1), new BasicStroke(2)));
    BarRenderer renderer = (BarRenderer) plot.getRenderer();
    renderer.setBarPainter(new StandardBarPainter());
    renderer.setSeriesPaint(0, COLORS.getFirst());
    renderer.setDefaultItemLabelGenerator(new StandardCategoryItemLabelGenerator("{2}", format));
    renderer.setDefaultItemLabelsVisible(true);
    write(List.of(chart), 900, 80 + 22 * results.size(), file);
  }

  /** One panel for each title, with a line for each allocator and a thin one for live bytes. */
  public static void memory(Map<String, XYSeriesCollection> results, Path file) throws IOException {
    write(panels(results, "RSS above the idle JVM, MiB"), 600, 380, file);
  }

  /** One panel for each title, with a line for each allocator and a mark at the onset. */
  public static void overload(Map<String, XYSeriesCollection> results, double onset, Path file)
      throws IOException {
    List<JFreeChart> panels = panels(results, "healthy requests served, %");
    for (JFreeChart panel : panels) {
      ValueMarker mark = new ValueMarker(onset, Color.GRAY, new BasicStroke(1));
      mark.setLabel("bad clients come ");
      mark.setLabelAnchor(RectangleAnchor.LEFT);
      mark.setLabelTextAnchor(TextAnchor.CENTER_RIGHT);
      panel.getXYPlot().addDomainMarker(mark);
      panel.getXYPlot().getRangeAxis().setRange(-3, 105);
    }
    write(panels, 600, 300, file);
  }

  private static List<JFreeChart> panels(Map<String, XYSeriesCollection> results, String axis) {
    List<JFreeChart> panels = new ArrayList<>();
    results.forEach(
        (title, lines) -> {
          JFreeChart chart = ChartFactory.createXYLineChart(title, "seconds", axis, lines);
          chart.getXYPlot().setRangeGridlinePaint(Color.LIGHT_GRAY);
          var renderer = chart.getXYPlot().getRenderer();
          for (int line = 0; line < COLORS.size(); line++) {
            renderer.setSeriesPaint(line, COLORS.get(line));
            renderer.setSeriesStroke(line, new BasicStroke(line < 3 ? 2.5f : 1f));
          }
          panels.add(chart);
        });
    return panels;
  }

  /** Two panels to a row. */
  private static void write(List<JFreeChart> panels, int width, int height, Path file)
      throws IOException {
    BufferedImage image =
        new BufferedImage(
            width * Math.min(panels.size(), 2),
            height * Math.ceilDiv(panels.size(), 2),
            BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = image.createGraphics();
    for (int i = 0; i < panels.size(); i++) {
      JFreeChart chart = panels.get(i);
      chart.getTitle().setFont(chart.getTitle().getFont().deriveFont(16f));
      chart.getPlot().setBackgroundPaint(Color.WHITE);
      chart.draw(canvas, new Rectangle(i % 2 * width, i / 2 * height, width, height));
    }
    Files.createDirectories(file.toAbsolutePath().getParent());
    ImageIO.write(image, "png", file.toFile());
    System.out.println("\nThe chart is in " + file);
  }
}
