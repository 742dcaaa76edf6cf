package dev.tarn.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs part of a test in a JVM of its own, whose Java heap is fixed and pre-touched. */
public final class Forked {
  /** With -Dtarn.fullScale, slow scenarios run at the size of the reports behind them. */
  public static final boolean FULL_SCALE = System.getProperty("tarn.fullScale") != null;

  public interface Body extends Serializable {
    void run() throws Exception;
  }

  private Forked() {}

  public static List<String> javaCommand(String... flags) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), "-XX:+UseG1GC"));
    command.addAll(List.of("-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch"));
    command.add("-XX:MaxDirectMemorySize=8g");
    if (FULL_SCALE) {
      command.add("-Dtarn.fullScale");
    }
    if (!List.of(flags).contains("--illegal-native-access=deny")) {
      command.add("--enable-native-access=ALL-UNNAMED");
    }
    command.addAll(List.of(flags));
    return command;
  }

  /** Fails if the body throws or the JVM dies, and returns what it printed. */
  public static String run(Body body, String... flags) throws Exception {
    return run(javaCommand(flags), body);
  }

  public static String run(List<String> javaCommand, Body body) throws Exception {
    var command = new ArrayList<>(javaCommand);
    command.add(Forked.class.getName());
    Path log = Files.createTempFile("forked", ".log");
    Process child =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      try (var input = new ObjectOutputStream(child.getOutputStream())) {
        input.writeObject(body);
      }
      boolean ended = child.waitFor(FULL_SCALE ? 15 : 3, TimeUnit.MINUTES);
      String output = Files.readString(log);
      System.out.print(output);
      assertThat(ended).as("ended in time, after printing:%n%s", output).isTrue();
      assertThat(child.exitValue()).as("exit status, after printing:%n%s", output).isZero();
      return output;
    } finally {
      child.destroyForcibly();
      Files.delete(log);
    }
  }

  @SuppressWarnings({"BanSerializableRead", "CatchAndPrintStackTrace", "SystemExitOutsideMain"})
  public static void main(String[] args) {
    try {
      ((Body) new ObjectInputStream(System.in).readObject()).run();
      System.exit(0);
    } catch (Throwable e) {
      e.printStackTrace();
      System.exit(1);
    }
  }
}
