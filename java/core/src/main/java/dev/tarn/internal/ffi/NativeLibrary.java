package dev.tarn.internal.ffi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Loads the native library out of the jar, once. */
public final class NativeLibrary {
  private static final String DIRECTORY_PROPERTY = "tarn.native.dir";
  private static final @Nullable Failure FAILURE = load();

  private record Failure(String message, @Nullable Throwable cause) {}

  private NativeLibrary() {}

  /** Returns why the library could not be loaded, or null if it was. */
  public static @Nullable UnsatisfiedLinkError failure() {
    if (FAILURE == null) {
      return null;
    }
    UnsatisfiedLinkError error = new UnsatisfiedLinkError(FAILURE.message());
    error.initCause(FAILURE.cause());
    return error;
  }

  /** Throws unless the library is loaded. Call it before the bindings are first used. */
  public static void require() {
    UnsatisfiedLinkError error = failure();
    if (error != null) {
      throw error;
    }
  }

  private static @Nullable Failure load() {
    String directory = System.getProperty(DIRECTORY_PROPERTY, System.getProperty("java.io.tmpdir"));
    try {
      String platform = platform();
      URL library = NativeLibrary.class.getResource(platform + "/libtarn.so");
      if (library == null) {
        return new Failure(
            "Tarn has no native library for "
                + platform
                + " in its jar. It runs on Linux: build it on this kind of machine with"
                + " 'mvn install', or use another allocator when NativeHeap.isAvailable() is false",
            null);
      }
      loadCopy(library, Path.of(directory));
      return null;
    } catch (IllegalCallerException e) {
      Module module = NativeLibrary.class.getModule();
      return new Failure(
          "The JVM denies Tarn native access. Start it with --enable-native-access="
              + (module.isNamed() ? module.getName() : "ALL-UNNAMED"),
          e);
    } catch (IOException | RuntimeException | UnsatisfiedLinkError e) {
      return new Failure(
          ("Tarn could not load its native library from a copy in %s (%s). If that directory is"
                  + " missing, read-only or mounted noexec, name another with -D%s=DIR")
              .formatted(directory, e, DIRECTORY_PROPERTY),
          e);
    }
  }

  private static String platform() throws IOException {
    String system = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
    Path mappings = Path.of("/proc/self/maps");
    boolean musl =
        Files.exists(mappings) && Files.readString(mappings, ISO_8859_1).contains("/ld-musl-");
    return system + "-" + processor + (musl ? "-musl" : "");
  }

  private static void loadCopy(URL library, Path directory) throws IOException {
    Path copy = Files.createTempFile(directory, "libtarn", ".so").toAbsolutePath();
    try {
      // Written in place, so that the file keeps its owner-only permissions.
      try (InputStream in = library.openStream();
          OutputStream out = Files.newOutputStream(copy)) {
        in.transferTo(out);
      }
      System.load(copy.toString());
    } finally {
      Files.delete(copy);
    }
  }
}
