package dev.tarn.cli;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.Buffer;
import dev.tarn.HeapMap;
import dev.tarn.HeapProfile;
import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.interactions.Actions;

/** Leaves pictures in target; heap-map.png is the one in the README. */
class BrowserTest extends WithBrowser {
  private static void open(DemoServer server) {
    browser.get("http://127.0.0.1:" + server.port());
    awaitStatus("Live.");
  }

  private static void awaitStatus(String start) {
    await().until(() -> text("#status").startsWith(start));
  }

  /** The chart's committed bytes, with null in a gap. */
  private static List<?> line() {
    return (List<?>) evaluate("document.getElementById('chart').plot.data[2]");
  }

  private static void awaitRefreshes() {
    Object now = evaluate("Date.now() / 1000");
    String since = "document.getElementById('chart').plot.data[0].filter(t => t > " + now + ")";
    await().until(() -> (Long) evaluate(since + ".length") >= 3);
  }

  private static double liveMib() {
    String live = text("#figures dd");
    return live.endsWith(" MiB") ? Double.parseDouble(live.replace(" MiB", "")) : 0;
  }

  private static void photograph(String name) throws IOException {
    Files.write(Path.of("target", name + ".png"), browser.getScreenshotAs(OutputType.BYTES));
  }

  @Test
  void theHeapsNameIsTextAndNothingComesFromOutside() {
    open(demo);
    awaitRefreshes();
    assertThat(text("#name")).isEqualTo(NAME);
    assertThat(browser.getTitle()).isEqualTo("Heap " + NAME);
    assertThat((List<?>) evaluate("performance.getEntriesByType('resource').map(e => e.name)"))
        .isNotEmpty()
        .allMatch(url -> url.toString().startsWith("http://127.0.0.1:" + demo.port()));
  }

  @Test
  void aSavedPageSaysWhenItWasTakenAndKeepsEveryNameAsText(@TempDir Path directory)
      throws IOException {
    String name = "</script><!--<img src=x>{{page.js}}$1\\ \u00e9";
    var sites = List.of(new HeapProfile.Site(List.of("frame" + name), MIB, 1));
    var ages = List.of(0L, 0L, MIB, 0L, 0L);
    var holder = new HeapProfile.Holder(name, name, MIB, 1, MIB, 1, ages, List.of(name), sites);
    var profile =
        new HeapProfile(name, Instant.parse("2020-06-15T12:00:00Z"), MIB, List.of(holder));
    Path page = directory.resolve("heap.html");
    new HeapMap(name, heap.stats(), List.of(), profile).writeHtml(page);

    browser.get(page.toUri().toString());
    assertThat(text("#status")).contains("A saved page, taken 1", "Jun 2020");
    assertThat(find("#pause").isDisplayed()).isFalse();
    assertThat(evaluate("[...document.querySelectorAll('#holders td')].map(e => e.textContent)"))
        .isEqualTo(List.of(name, "1 MiB", "1", "1 MiB", "1 to 10 min", name, name));
    assertThat(text("#flame").lines()).containsExactly("All holders", name, "frame" + name);
    assertThat(evaluate("document.images.length")).isEqualTo(0L);
  }

  @Test
  void theFlameGraphZoomsInAndOut() {
    try (Buffer _ = heap.allocate(30 * MIB);
        Buffer _ = heap.allocate(10 * MIB)) {
      open(demo);
      WebElement all = find("#flame button");
      WebElement smaller = find("#flame button[title*='10 MiB']");
      int whole = all.getSize().width;
      assertThat(smaller.getSize().width).isBetween(whole / 5, whole / 3);
      smaller.click();
      awaitRefreshes();
      assertThat(smaller.getSize().width).isEqualTo(whole);
      all.click();
      assertThat(smaller.getSize().width).isLessThan(whole / 3);
    }
  }

  @Test
  void aLivePageSavesACopyThatStandsAlone(@TempDir Path directory) {
    browser.executeCdpCommand(
        "Browser.setDownloadBehavior",
        Map.of("behavior", "allow", "downloadPath", directory.toString()));
    open(demo);
    awaitRefreshes();
    find("#save").click();
    Path copy = directory.resolve("tarn-heap.html");
    await().until(() -> Files.exists(copy));
    browser.get(copy.toUri().toString());
    assertThat(text("#status")).startsWith("A saved page");
    assertThat(text("#name")).isEqualTo(NAME);
    assertThat(find("#burst").isDisplayed()).isFalse();
  }

  @Test
  void aRestartLeavesAGapInTheChartAndNoMessage() throws IOException {
    open(demo);
    find("#burst").click();
    await().until(() -> !text("#burst-status").isEmpty());
    int port = demo.port();
    demo.close();
    awaitStatus("The server does not answer.");
    assertThat(text("#burst-status")).isEmpty();
    demo = new DemoServer(port, new TarnByteBufAllocator(heap));
    awaitStatus("Live.");
    assertThat(line()).containsNull();
    assertThat(line().getLast()).isNotNull();
  }

  @Test
  void aHungServerDoesNotLookLive() throws IOException {
    open(demo);
    find("#pause").click(); // so that the page does not see the port closed
    int port = demo.port();
    demo.close();
    try (var _ = new ServerSocket(port, 50, InetAddress.ofLiteral("127.0.0.1"))) {
      find("#pause").click();
      awaitStatus("The server does not answer.");
      assertThat(find("main").getCssValue("opacity")).isEqualTo("0.5");
    }
    demo = new DemoServer(port, new TarnByteBufAllocator(heap));
    awaitStatus("Live.");
  }

  @Test
  void aPausedPageStandsStill() throws InterruptedException {
    open(demo);
    find("#pause").click();
    try (Buffer _ = heap.allocate(50 * MIB)) {
      Thread.sleep(1500); // five refreshes
      assertThat(text("#status")).startsWith("Paused. These figures are from");
      assertThat(liveMib()).isLessThan(50);
      find("#pause").click();
      await().until(() -> liveMib() >= 50);
    }
  }

  @Test
  void aRefreshKeepsTheSelectionAndMovesNothing() {
    try (Buffer _ = heap.allocate(50 * MIB)) {
      open(demo);
      var place = find("#classes").getRect();
      evaluate("getSelection().selectAllChildren(document.querySelector('#holders tr'))");
      Object selected = evaluate("getSelection().toString()");
      assertThat(selected).asString().contains("BrowserTest");
      try (Buffer _ = heap.allocate(500 * MIB)) {
        awaitRefreshes();
        assertThat(liveMib()).isGreaterThan(500);
        assertThat(evaluate("getSelection().toString()")).isEqualTo(selected);
        assertThat(find("#classes").getRect()).isEqualTo(place);
      }
    }
  }

  @Test
  void aChunkIsPickedByClickOrKeyboardAndStaysPicked() {
    try (Buffer _ = heap.allocate(3 * MIB);
        Buffer _ = heap.allocate(5 * MIB)) {
      open(demo);
      WebElement canvas = find("#map canvas");
      int left = -canvas.getSize().width / 2;
      int top = -canvas.getSize().height / 2;
      new Actions(browser).moveToElement(canvas, left + 20, top + 4).click().perform();
      assertThat(text("#picked")).contains("at 0 B: 1 of 1 blocks live, 3 MiB each");
      find("#map").sendKeys(Keys.ARROW_RIGHT);
      awaitRefreshes();
      assertThat(text("#picked")).contains("at 3 MiB: 1 of 1 blocks live, 5 MiB each");
      assertThat(canvas.getDomAttribute("title")).contains("3 MiB each");
      find("#map").sendKeys(Keys.ESCAPE);
      assertThat(text("#picked")).startsWith("Pick a chunk");
    }
  }

  @Test
  void aBurstFillsThePageAndThenGoesBack() throws IOException {
    try (NativeHeap plain = NativeHeap.builder().name("demo").limit("1g").build();
        var server = new DemoServer(0, new TarnByteBufAllocator(plain))) {
      open(server);
      find("#burst").click();
      await().until(() -> liveMib() >= 256);
      assertThat(text("#burst-status")).isEqualTo("A burst is under way.");
      assertThat(text("#holders tr")).contains("Burst");
      await().until(() -> plain.stats().committedBytes() < 16 * MIB);
      awaitRefreshes();
      assertThat(text("#burst-status")).isEmpty();

      find("#burst").click();
      await().until(() -> liveMib() >= 256);
      await().until(() -> liveMib() < 200);
      photograph("heap-map");
      assertThat(text("#waste")).containsPattern("[0-9]+%").doesNotContainPattern(",[0-9]{3} B");
    }
  }

  @Test
  void onNettysAllocatorThePageIsThatAllocators() throws IOException {
    try (var server = new DemoServer(0, new AdaptiveByteBufAllocator())) {
      open(server);
      assertThat(text("h1")).isEqualTo("Netty's allocator AdaptiveByteBufAllocator");
      assertThat(find("#map").isDisplayed()).isFalse();
      find("#burst").click();
      await().until(() -> line().getLast() instanceof Long committed && committed >= 256 * MIB);
      photograph("netty");
    }
  }

  @Test
  void itFitsANarrowScreenAndHasADarkTheme() throws IOException {
    browser.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", 400, "height", 2000, "deviceScaleFactor", 1, "mobile", false));
    browser.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", "dark"))));
    open(demo);
    find("#burst").click();
    await().until(() -> liveMib() >= 256);
    photograph("narrow-dark");
    assertThat((Long) evaluate("document.documentElement.scrollWidth")).isLessThanOrEqualTo(400);
    assertThat(find("body").getCssValue("background-color")).isEqualTo("rgba(18, 23, 29, 1)");
  }
}
