package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObservabilityTest {
  @Test
  void aMapAccountsForEveryLiveAndCommittedByte(@TempDir Path directory) throws IOException {
    try (NativeHeap heap = NativeHeap.builder().name("<b>\"a'&\\%s").build()) {
      var random = new SplittableRandom(1);
      List<Buffer> buffers =
          Stream.generate(() -> heap.allocate(random.nextInt(1 << random.nextInt(22))))
              .limit(2000)
              .toList();
      buffers.subList(0, 1000).forEach(Buffer::close);
      HeapMap map = heap.map();
      HeapStats stats = map.stats();
      assertThat(map.extents().stream().mapToLong(HeapMap.Extent::liveBlocks).sum())
          .isEqualTo(1000);
      assertThat(map.extents().stream().mapToLong(HeapMap.Extent::liveBytes).sum())
          .isEqualTo(stats.liveBytes());
      assertThat(map.extents().stream().mapToLong(HeapMap.Extent::committedBytes).sum())
          .isEqualTo(stats.committedBytes() - stats.metadataBytes());

      Path page = directory.resolve("heap.html");
      heap.map().writeHtml(page);
      assertThat(page)
          .content(UTF_8)
          .contains("\\u003cb>\\u0022a'&\\u005c%s", "ObservabilityTest", "MIT License")
          .doesNotContain("<b>", "src=", Long.toString(map.extents().getFirst().region()));
      assertThat(map.toLiveHtml()).isEqualTo(map.toHtml().replace("mode=\"saved", "mode=\"live"));
      buffers.subList(1000, 2000).forEach(Buffer::close);
    }
  }

  @Test
  void flightRecorderHearsOfTrimsCollectionsFailuresAndLeaks(@TempDir Path directory)
      throws IOException {
    Path file = directory.resolve("tarn.jfr");
    try (var recording = new Recording();
        NativeHeap heap =
            NativeHeap.builder()
                .name("recorded")
                .limit(8 * MIB)
                .leakTracking(LeakTracking.FULL)
                .build()) {
      recording.start();
      NodeTest.chain(heap, 3, 8, true).close();
      heap.collect();
      heap.trim();
      assertThatThrownBy(() -> heap.allocate(9 * MIB)).isInstanceOf(HeapExhaustedError.class);
      heap.allocate(8);
      System.gc();
      await().until(() -> heap.stats().leaks() == 1);
      recording.dump(file);
    }
    List<RecordedEvent> events =
        RecordingFile.readAllEvents(file).stream()
            .filter(event -> event.hasField("heap") && event.getString("heap").equals("recorded"))
            .toList();
    assertThat(events)
        .anyMatch(event -> is(event, "Trim") && event.getLong("returned") > 0)
        .anyMatch(event -> is(event, "Collection") && event.getLong("freed") == 3)
        .anyMatch(event -> is(event, "LimitFailure") && event.getLong("request") == 9 * MIB)
        .anyMatch(
            event -> is(event, "Leak") && event.getString("site").contains("ObservabilityTest"));
  }

  private static boolean is(RecordedEvent event, String name) {
    return event.getEventType().getName().equals("dev.tarn." + name);
  }
}
