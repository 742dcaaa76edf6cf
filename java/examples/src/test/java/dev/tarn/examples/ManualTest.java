package dev.tarn.examples;

import static dev.tarn.testing.Threads.await;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.Buffer;
import dev.tarn.HeapProfile;
import dev.tarn.NativeHeap;
import dev.tarn.Node;
import dev.tarn.Pressure;
import dev.tarn.WeakNode;
import dev.tarn.spi.BlockAllocator;
import dev.tarn.spi.LeakWatch;
import dev.tarn.spi.Memory;
import dev.tarn.testing.WithHeap;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualTest extends WithHeap {
  private static final Path ROOT = Path.of("../..");
  private static final Pattern JAVA_BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);

  private static String squeezed(String code) {
    return code.replaceAll("\\s", "");
  }

  private static List<String> read(String folder, String glob) throws IOException {
    var matcher = ROOT.getFileSystem().getPathMatcher("glob:" + glob);
    var texts = new ArrayList<String>();
    try (Stream<Path> files = Files.walk(ROOT.resolve(folder))) {
      for (Path file : files.filter(matcher::matches).toList()) {
        texts.add(Files.readString(file));
      }
    }
    return texts;
  }

  /** scripts/check-consumer runs the README's. */
  @Test
  void everyJavaSnippetInTheManualIsPartOfATestOrAnExample() throws IOException {
    String tests = squeezed(String.join("", read("java", "**/{src/test,examples/src}/**.java")));
    List<String> snippets =
        read("docs", "**.md").stream()
            .flatMap(page -> JAVA_BLOCK.matcher(page).results())
            .map(found -> found.group(1))
            .toList();
    assertThat(snippets)
        .hasSizeGreaterThan(5)
        .allMatch(snippet -> tests.contains(squeezed(snippet)));
  }

  @Test
  void heaps() {
    String result;
    try (NativeHeap heap = NativeHeap.builder().name("io").limit("512m").build();
        Buffer buffer = heap.allocate(4096);
        Arena arena = heap.confinedArena()) {
      buffer.setLong(0, 42);
      MemorySegment same = buffer.segment(arena);
      MemorySegment text = arena.allocateFrom("tarn");
      result = same.get(JAVA_LONG, 0) + text.getString(0);
    }
    assertThat(result).isEqualTo("42tarn");
  }

  @Test
  void pressure() throws InterruptedException {
    var accepting = new AtomicBoolean(true);
    heap.addPressureListener(level -> accepting.set(level != Pressure.CRITICAL));
    try (Buffer batch = heap.allocate(1 << 20, Duration.ofSeconds(5))) {
      batch.setLong(0, 42);
    }
    heap.setLimit(10 << 20);
    try (Buffer _ = heap.allocate(9 << 20)) {
      await().untilFalse(accepting);
    }
  }

  @Test
  void theProfile() {
    try (Buffer _ = heap.allocate(1 << 20)) {
      HeapProfile profile = heap.profile();
      String holder = profile.holders().getFirst().name();
      String report = profile.describe(10);
      assertThat(holder).contains("ManualTest.theProfile");
      assertThat(report).contains(holder, "1.0 MiB");
    }
  }

  @Test
  void anAdapter() {
    BlockAllocator blocks = heap.raw();
    long address = blocks.allocate(64);
    LeakWatch watch = blocks.watch("MyBuffer", address); // nearly always null
    Memory.ALL.set(JAVA_LONG, address, 42);
    if (watch != null) {
      watch.close();
    }
    blocks.free(address);
    assertThat(heap.stats().frees()).isOne();
  }

  @Test
  void nodes() {
    WeakNode weak;
    try (Node a = heap.newNode(1, 8);
        Node b = heap.newNode(1, 8)) {
      a.store(0, b);
      b.store(0, a); // a cycle
      weak = a.weak();
    }
    heap.collect(); // or just wait
    Node gone = weak.upgrade(); // null
    weak.close();
    assertThat(gone).isNull();
  }
}
