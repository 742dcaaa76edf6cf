package dev.tarn.cli;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Leaves target/heap-map.png, the picture in the README. */
class BrowserTest extends WithDemo {
  private ChromeDriver browser;

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(":", -1))
        .map(each -> new File(each, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on PATH"));
  }

  @BeforeEach
  void openBrowser() {
    var options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1150,1080");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root without it
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  @AfterEach
  void closeBrowser() {
    browser.quit();
  }

  private long count(String selector) {
    return (Long)
        browser.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
  }

  @Test
  void theHeapsNameIsTextAndNothingComesFromOutside() {
    String origin = "http://127.0.0.1:" + demo.port();
    browser.get(origin);
    await().until(() -> count("#live[points]") == 1);
    assertThat(browser.executeScript("return document.getElementById('name').textContent"))
        .isEqualTo(NAME);
    assertThat(browser.getTitle()).isEqualTo("Heap " + NAME);
    assertThat(
            (List<?>)
                browser.executeScript(
                    "return performance.getEntriesByType('resource').map(each => each.name)"))
        .isNotEmpty()
        .allMatch(url -> url.toString().startsWith(origin));
  }

  @Test
  void aBurstFillsTheMapAndThenGoesBack() throws IOException {
    try (NativeHeap plain = NativeHeap.builder().name("demo").build();
        var server = new DemoServer(0, plain, new TarnByteBufAllocator(plain))) {
      browser.get("http://127.0.0.1:" + server.port());
      await().until(() -> count("#live[points]") == 1);
      browser.findElement(By.id("burst")).click();
      await().until(() -> count("g.full, g.most, g.some, g.large") > 200);
      await().until(() -> count("main g") < 50 && plain.stats().committedBytes() < 16 * MIB);

      browser.findElement(By.id("burst")).click();
      await().until(() -> count("g.empty") > 50 && count("g.large") > 20);
      Files.write(Path.of("target/heap-map.png"), browser.getScreenshotAs(OutputType.BYTES));
      browser.get("about:blank");
    }
  }
}
