package dev.tarn.cli.inspect;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What /proc tells of a process. Nothing here sends it a signal. */
public record LocalProcess(long pid) {
  public static LocalProcess current() {
    return new LocalProcess(ProcessHandle.current().pid());
  }

  /** The JVMs that have loaded Tarn, among the processes that this user may look at. */
  static List<LocalProcess> usingTarn() {
    return ProcessHandle.allProcesses()
        .map(each -> new LocalProcess(each.pid()))
        .filter(LocalProcess::usesTarn)
        .sorted(Comparator.comparingLong(LocalProcess::pid))
        .toList();
  }

  private boolean usesTarn() {
    try {
      return maps("/libtarn-") && maps("/libjvm.so");
    } catch (IOException _) {
      return false; // it has ended, or is another user's
    }
  }

  /**
   * Attaching sends SIGQUIT, which ends most programs, so this comes first.
   *
   * @throws IOException saying why this is no JVM of this user's with Tarn in it
   */
  void requireInspectable() throws IOException {
    String process = "process " + pid;
    if (!Files.isDirectory(file(""))) {
      throw new IOException("there is no " + process + "; 'tarn inspect' lists those with Tarn");
    }
    if (!status("Tgid").equals(Long.toString(pid))) {
      throw new IOException(pid + " is a thread of process " + status("Tgid") + "; inspect that");
    }
    if (!status("Uid").equals(current().status("Uid"))) {
      throw new IOException(process + " belongs to user " + user() + "; run this as that user");
    }
    if (!Files.isReadable(file("root"))) {
      throw new IOException(process + " has ended, or the kernel does not let this user see it");
    }
    if (!maps("/libjvm.so")) {
      throw new IOException(process + " is not a JVM");
    }
    if (!maps("/libtarn-")) {
      throw new IOException(process + " is a JVM that has not loaded Tarn");
    }
    if (status("State").equalsIgnoreCase("T")) {
      throw new IOException(process + " is stopped, so it cannot answer");
    }
  }

  public long residentBytes() throws IOException {
    return 1024 * Long.parseLong(status("VmRSS"));
  }

  String user() throws IOException {
    return Files.getOwner(file("")).getName();
  }

  /** Where an absolute path of that process leads, which differs if it is in a container. */
  Path fromOutside(String path) {
    return file("root" + path);
  }

  private Path file(String name) {
    return Path.of("/proc/" + pid, name);
  }

  private boolean maps(String library) throws IOException {
    return firstLine("maps", library).isPresent();
  }

  /** The first word of a field. */
  private String status(String field) throws IOException {
    return firstLine("status", field + ":\t")
        .orElseThrow(() -> new IOException("process " + pid + " has ended"))
        .split("\\s+", -1)[1];
  }

  private Optional<String> firstLine(String name, String part) throws IOException {
    try (Stream<String> lines = Files.lines(file(name), ISO_8859_1)) {
      return lines.filter(line -> line.contains(part)).findFirst();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
