package dev.tarn.internal.ffi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Loads the native code out of the jar. native/link/link.c says why there are two libraries. */
public final class NativeLibrary {
  private static final String DIRECTORY_PROPERTY = "tarn.native.dir";

  private static volatile @Nullable String soname;

  private NativeLibrary() {}

  /** Once loaded. Copies of Tarn that answer alike share one allocator, and its ids. */
  public static String version() {
    return String.valueOf(soname);
  }

  /**
   * Call it once, before the bindings are first used.
   *
   * @throws UnsatisfiedLinkError saying what to do
   */
  public static void load() {
    String directory = System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir"));
    try {
      loadCopies(platform(), Path.of(directory));
    } catch (FileNotFoundException e) {
      throw failure(
          "Tarn has no native library for "
              + e.getMessage()
              + " in its jar. It runs on Linux: build it on this kind of machine with"
              + " 'mvn install', or use another allocator when NativeHeap.isAvailable() is false",
          e);
    } catch (IllegalCallerException e) {
      Module module = NativeLibrary.class.getModule();
      throw failure(
          "The JVM denies Tarn native access. Start it with --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    } catch (IOException | RuntimeException | UnsatisfiedLinkError e) {
      throw failure(
          ("Tarn could not load its native library from a copy in %s (%s). If that directory is"
                  + " missing, read-only or mounted noexec, name another with -D%s=DIR")
              .formatted(directory, e, DIRECTORY_PROPERTY),
          e);
    }
  }

  private static UnsatisfiedLinkError failure(String message, Throwable cause) {
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(message);
    error.initCause(cause);
    return error;
  }

  private static String platform() throws IOException {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    Path mappings = Path.of("/proc/self/maps");
    boolean musl =
        Files.exists(mappings) && Files.readString(mappings, ISO_8859_1).contains("/ld-musl-");
    return system + "-" + processor + (musl ? "-musl" : "");
  }

  private static void loadCopies(String platform, Path parent) throws IOException {
    String name = new String(resource(platform, "soname"), ISO_8859_1);
    soname = name;
    // As createTempDirectory, whose SecureRandom takes 25 ms to set up. It fails if the name
    // exists.
    Path directory =
        Files.createDirectory(
            parent
                .toAbsolutePath()
                .resolve("tarn" + ThreadLocalRandom.current().nextLong(0, Long.MAX_VALUE)),
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path allocator = directory.resolve(name);
    Path link = directory.resolve("liblink.so");
    try {
      Files.write(allocator, resource(platform, "libtarn.so"));
      Files.write(link, resource(platform, "liblink.so"));
      System.load(link.toString());
    } finally {
      Files.deleteIfExists(allocator);
      Files.deleteIfExists(link);
      Files.delete(directory);
    }
  }

  private static byte[] resource(String platform, String name) throws IOException {
    try (InputStream in = NativeLibrary.class.getResourceAsStream(platform + "/" + name)) {
      if (in == null) {
        throw new FileNotFoundException(platform);
      }
      return in.readAllBytes();
    }
  }
}
