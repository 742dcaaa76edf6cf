package dev.tarn.agent;

/** Standard error. Any logging library would be configured before the application can do so. */
final class Console {
  private Console() {}

  static void say(String line) {
    System.err.println("tarn: " + line);
  }

  static void warn(String line) {
    say("warning: " + line);
  }
}
