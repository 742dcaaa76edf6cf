package dev.tarn.cli.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.HeapMap;
import dev.tarn.HeapProfile;
import dev.tarn.NativeHeap;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SnapshotTest {
  @Provide
  Arbitrary<String> names() {
    var trouble = Arbitraries.of("</script>", "<!--", "\\", "\"", "\n", "\033", "{{data}}", "$1");
    return Arbitraries.oneOf(trouble, Arbitraries.strings().all().ofMaxLength(4))
        .list()
        .ofMaxSize(5)
        .map(parts -> String.join("", parts));
  }

  @Property(tries = 200, seed = "15")
  void anyNameComesThroughAsText(@ForAll("names") String name) throws IOException {
    var sites = List.of(new HeapProfile.Site(List.of(name), 1L << 40, 1));
    var ages = List.of(1L, 0L, 0L, 0L, 1L << 40);
    var holder = new HeapProfile.Holder(name, name, 1L << 40, 1, 0, 1, ages, List.of(name), sites);
    var profile = new HeapProfile(name, Instant.now(), 0, List.of(holder));
    try (NativeHeap heap = NativeHeap.builder().build()) {
      var map = new HeapMap(name, heap.stats(), List.of(), profile);
      Snapshot snapshot = Snapshot.parse(map.toJson());
      assertThat(snapshot.profile()).isEqualTo(profile);
      assertThat(snapshot.profile().describe(1)).hasLineCount(5).doesNotContain("\033");
      assertThat(snapshot.describeFigures()).hasLineCount(3).doesNotContain("\033");
      assertThat(map.toHtml()).containsPattern("id=\"data\">\\{[^<\n]*}</script>\n<script>");
    }
  }
}
