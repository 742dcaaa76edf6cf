package dev.tarn.internal.report;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.tarn.internal.ffi.ExtentInfo;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;

/** Draws a heap's figures and extents as HTML. */
public final class HeapMapPage {
  private static final long UNIT = 64 * 1024;
  private static final int UNITS_PER_ROW = 256;
  private static final int CLASSES_SHOWN = 12;

  private static final String STYLE =
      """
      body { font: 14px system-ui, sans-serif; color: #1c2733; margin: 20px auto; max-width: 1100px; padding: 0 16px }
      h1 { font-size: 20px; margin: 0 } h2 { font-size: 15px; margin: 18px 0 6px }
      .figures { display: flex; flex-wrap: wrap; gap: 4px 28px; margin: 8px 0 }
      .figures b { display: block; font-size: 18px }
      .legend i { display: inline-block; width: 11px; height: 11px; margin-right: 4px; background: var(--c) }
      .legend span { margin-right: 14px; white-space: nowrap }
      .region { display: grid; grid-template-columns: 130px 1fr; margin-top: 4px; font-size: 12px }
      .region svg { width: 100%; display: block } .region rect { fill: var(--c); stroke: #fff; stroke-width: .08 }
      .full { --c: #08519c } .most { --c: #4292c6 } .some { --c: #9ecae1 } .large { --c: #1b9e77 }
      .empty { --c: #fdae6b } .free { --c: #e6550d } .returned { --c: #e8ebee }
      table { border-collapse: collapse } th, td { text-align: right; padding: 1px 12px }
      th { border-bottom: 1px solid #ccd } meter { width: 160px }
      """;

  /** What an extent is coloured by. The CSS class is the name in lower case. */
  private enum State {
    FULL("full"),
    MOST("half live or more"),
    SOME("less than half live"),
    LARGE("one large live block"),
    EMPTY("chunk with nothing live"),
    FREE("free, still committed"),
    RETURNED("returned or untouched");

    final String text;

    State(String text) {
      this.text = text;
    }

    static State of(ExtentInfo extent) {
      if (extent.blocks() == 0) {
        return extent.committedBytes() > 0 ? FREE : RETURNED;
      }
      if (extent.liveBlocks() == 0) {
        return EMPTY;
      }
      if (extent.liveBlocks() == extent.blocks()) {
        return extent.blocks() == 1 ? LARGE : FULL;
      }
      return 2 * extent.liveBlocks() >= extent.blocks() ? MOST : SOME;
    }

    String css() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One of the numbers at the top of the page. */
  public record Figure(String label, String value) {
    public static Figure ofBytes(String label, long count) {
      return new Figure(label, bytes(count));
    }

    public static Figure ofCount(String label, long count) {
      return new Figure(label, String.format(Locale.ROOT, "%,d", count));
    }
  }

  private final String heapName;
  private final List<Figure> figures;
  private final List<ExtentInfo> all;
  private final StringBuilder html = new StringBuilder();

  public HeapMapPage(String heapName, List<Figure> figures, List<ExtentInfo> extents) {
    this.heapName = heapName;
    this.figures = figures;
    all = extents;
  }

  public String render() {
    String name = escape(heapName);
    add("<!DOCTYPE html><html lang=en><meta charset=utf-8><title>Heap %s</title>", name);
    add("<style>%s</style><header><h1>Heap <span id=name>%s</span></h1>", STYLE, name);
    figures();
    add("</header><main><h2>Regions</h2><p class=legend>");
    for (State state : State.values()) {
      add("<span><i class=%s></i>%s</span> ", state.css(), state.text);
    }
    add("</p>");
    all.stream()
        .collect(groupingBy(ExtentInfo::region, LinkedHashMap::new, toList()))
        .values()
        .forEach(this::region);
    wasteByClass();
    return html.append("</main></html>\n").toString();
  }

  private void figures() {
    add("<div class=figures>");
    for (Figure each : figures) {
      add("<span>%s<b>%s</b></span>", each.label(), each.value());
    }
    add("</div>");
  }

  /** Rows of 16 MiB, up to the last one that has anything in it. */
  private void region(List<ExtentInfo> extents) {
    ExtentInfo last = extents.getLast();
    long base = last.region();
    long size = last.address() + last.size() - base;
    long used = State.of(last) == State.RETURNED ? size - last.size() : size;
    long rows = Math.max(1, Math.ceilDiv(used, UNIT * UNITS_PER_ROW));
    add("<div class=region><span>%s%s</span>", bytes(size), last.nodeHeaders() ? " of nodes" : "");
    add("<svg viewBox='0 0 %d %d'>", UNITS_PER_ROW, 3 * rows);
    for (ExtentInfo extent : extents) {
      add("<g class=%s><title>%s</title>", State.of(extent).css(), describe(extent));
      long end = Math.min((extent.address() + extent.size() - base) / UNIT, rows * UNITS_PER_ROW);
      for (long unit = (extent.address() - base) / UNIT; unit < end; ) {
        long x = unit % UNITS_PER_ROW;
        long width = Math.min(end - unit, UNITS_PER_ROW - x);
        add("<rect x=%d y=%d width=%d height=3 />", x, unit / UNITS_PER_ROW * 3, width);
        unit += width;
      }
      add("</g>");
    }
    add("</svg></div>");
  }

  private static String describe(ExtentInfo extent) {
    String what =
        extent.blocks() == 0
            ? "In no chunk"
            : extent.liveBlocks()
                + " of "
                + extent.blocks()
                + " live, "
                + bytes(extent.blockSize())
                + " each";
    return what
        + "; "
        + bytes(extent.committedBytes())
        + " of "
        + bytes(extent.size())
        + " committed";
  }

  private void wasteByClass() {
    List<Map.Entry<String, List<ExtentInfo>>> classes =
        new ArrayList<>(all.stream().collect(groupingBy(HeapMapPage::classOf)).entrySet());
    classes.removeIf(each -> sum(each.getValue(), ExtentInfo::committedBytes) == 0);
    classes.sort((a, b) -> Long.compare(waste(b.getValue()), waste(a.getValue())));
    add("<h2>Waste by size class: committed, but not live</h2><table><tr><th>Class<th>Live blocks");
    add("<th>Live<th>Committed<th>Waste<th>Share wasted</tr>");
    int shown = Math.min(classes.size(), CLASSES_SHOWN);
    classes.subList(0, shown).forEach(each -> row(each.getKey(), each.getValue()));
    if (shown < classes.size()) {
      row(
          classes.size() - shown + " others",
          classes.stream().skip(shown).flatMap(each -> each.getValue().stream()).toList());
    }
    add("</table>");
  }

  private static String classOf(ExtentInfo extent) {
    return switch (extent.blocks()) {
      case 0 -> "free units";
      case 1 -> "large blocks";
      default -> String.format(Locale.ROOT, "%,d B", extent.blockSize());
    };
  }

  private void row(String title, List<ExtentInfo> extents) {
    long committed = sum(extents, ExtentInfo::committedBytes);
    add("<tr><td>%s<td>%,d", title, sum(extents, ExtentInfo::liveBlocks));
    add("<td>%s<td>%s", bytes(sum(extents, ExtentInfo::liveBytes)), bytes(committed));
    add(
        "<td>%s<td><meter max=%d value=%d></meter></tr>",
        bytes(waste(extents)), committed, waste(extents));
  }

  private static long waste(List<ExtentInfo> extents) {
    return sum(extents, each -> Math.max(0, each.committedBytes() - each.liveBytes()));
  }

  private static long sum(List<ExtentInfo> extents, ToLongFunction<ExtentInfo> figure) {
    return extents.stream().mapToLong(figure).sum();
  }

  private static String bytes(long count) {
    int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(count | 1)) / 10;
    return power == 0
        ? count + " B"
        : String.format(
            Locale.ROOT, "%.1f %siB", count / Math.pow(1024, power), " KMGTPE".charAt(power));
  }

  /** For text between tags. */
  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(String format, Object... arguments) {
    html.append(String.format(Locale.ROOT, format, arguments));
  }
}
