package dev.tarn.cli;

import java.io.File;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** The demo, and one headless Chromium for a class's tests. It can reach loopback only. */
abstract class WithBrowser extends WithDemo {
  static ChromeDriver browser;

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(":", -1))
        .map(each -> new File(each, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new AssertionError(program + " is not on PATH"));
  }

  @BeforeAll
  static void openBrowser() {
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
                "--window-size=1150,1440");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox"); // Chromium does not start as root without it
    }
    browser =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
  }

  @AfterAll
  static void closeBrowser() {
    browser.quit();
  }

  @AfterEach
  void leaveThePage() {
    browser.get("about:blank");
    browser.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    browser.executeCdpCommand("Emulation.setEmulatedMedia", Map.of());
  }

  static WebElement find(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  static String text(String selector) {
    return find(selector).getText();
  }

  static Object evaluate(String expression) {
    return browser.executeScript("return " + expression);
  }
}
