package dev.tarn.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What Linux says of this process. */
public final class Proc {
  public static final long MIB = 1 << 20;

  private Proc() {}

  public static long rss() {
    return status("VmRSS:") * 1024;
  }

  /** The RSS of mappings that refuse huge pages: all of Tarn's, and on some kernels the stacks. */
  public static long rssWithoutHugePages() {
    long total = 0;
    long last = 0;
    for (String line : read("/proc/self/smaps").lines().toList()) {
      if (line.startsWith("Rss:")) {
        last = Long.parseLong(line.replaceAll("\\D", "")) * 1024;
      } else if (line.startsWith("VmFlags:") && line.contains(" nh")) {
        total += last;
      }
    }
    return total;
  }

  public static long addressSpace() {
    return status("VmSize:") * 1024;
  }

  public static long threads() {
    return status("Threads:");
  }

  /** The calling thread's minor page faults. */
  public static long pageFaults() {
    String stat = read("/proc/thread-self/stat");
    return Long.parseLong(stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1)[7]);
  }

  private static long status(String key) {
    String line =
        read("/proc/self/status").lines().filter(l -> l.startsWith(key)).findAny().orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", ""));
  }

  private static String read(String file) {
    try {
      return Files.readString(Path.of(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
