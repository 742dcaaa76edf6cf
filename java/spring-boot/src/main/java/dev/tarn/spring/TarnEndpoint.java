package dev.tarn.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.springframework.util.MimeTypeUtils.APPLICATION_JSON;
import static org.springframework.util.MimeTypeUtils.APPLICATION_JSON_VALUE;
import static org.springframework.util.MimeTypeUtils.TEXT_HTML;
import static org.springframework.util.MimeTypeUtils.TEXT_HTML_VALUE;
import static org.springframework.util.MimeTypeUtils.TEXT_PLAIN;
import static org.springframework.util.MimeTypeUtils.TEXT_PLAIN_VALUE;

import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import dev.tarn.Pressure;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.util.MimeType;

/** {@code /actuator/tarn}. It is for the web alone, since each heap has an MBean of its own. */
@WebEndpoint(id = "tarn")
final class TarnEndpoint {
  private final Heaps heaps;

  TarnEndpoint(Heaps heaps) {
    this.heaps = heaps;
  }

  record Figures(
      String name,
      Pressure pressure,
      long limitBytes,
      long committedBytes,
      long liveBytes,
      long cachedBytes,
      long metadataBytes,
      long liveBlocks,
      long allocations,
      long failures,
      long leaks,
      long pauses,
      long closings) {
    static Figures of(NativeHeap heap) {
      HeapStats stats = heap.stats();
      return new Figures(
          heap.name(),
          stats.pressure(),
          stats.limitBytes(),
          stats.committedBytes(),
          stats.liveBytes(),
          stats.cachedBytes(),
          stats.metadataBytes(),
          stats.liveBlocks(),
          stats.allocations(),
          stats.failures(),
          stats.leaks(),
          stats.pauses(),
          stats.closings());
    }
  }

  record Trimmed(long returnedBytes) {}

  @ReadOperation
  Map<String, Figures> figures() {
    return ofEach(Figures::of);
  }

  @ReadOperation(produces = {APPLICATION_JSON_VALUE, TEXT_PLAIN_VALUE, TEXT_HTML_VALUE})
  WebEndpointResponse<Object> viewOfMain(@Selector String view) {
    return view(heaps.main(), view);
  }

  @ReadOperation(produces = {APPLICATION_JSON_VALUE, TEXT_PLAIN_VALUE, TEXT_HTML_VALUE})
  WebEndpointResponse<Object> viewOfBean(@Selector String view, @Selector String bean) {
    NativeHeap heap = heaps.byName().get(bean);
    return heap != null ? view(heap, view) : notFound("The heaps are " + heaps.byName().keySet());
  }

  @WriteOperation(produces = {APPLICATION_JSON_VALUE, TEXT_PLAIN_VALUE})
  WebEndpointResponse<Object> act(@Selector String view) {
    return view.equals("trim")
        ? new WebEndpointResponse<>(ofEach(heap -> new Trimmed(heap.trim())), APPLICATION_JSON)
        : notFound("The only action is trim");
  }

  private static WebEndpointResponse<Object> view(NativeHeap heap, String view) {
    return switch (view) {
      case "profile" -> new WebEndpointResponse<>(heap.profile(), APPLICATION_JSON);
      case "folded" -> new WebEndpointResponse<>(heap.profile().toFolded(), inUtf8(TEXT_PLAIN));
      case "page" -> new WebEndpointResponse<>(heap.map().toLiveHtml(), inUtf8(TEXT_HTML));
      default -> notFound("The views are profile, folded and page");
    };
  }

  private <T> Map<String, T> ofEach(Function<NativeHeap, T> answer) {
    var answers = new LinkedHashMap<String, T>();
    heaps.byName().forEach((bean, heap) -> answers.put(bean, answer.apply(heap)));
    return answers;
  }

  private static WebEndpointResponse<Object> notFound(String help) {
    return new WebEndpointResponse<>(
        help + "\n", WebEndpointResponse.STATUS_NOT_FOUND, inUtf8(TEXT_PLAIN));
  }

  private static MimeType inUtf8(MimeType type) {
    return new MimeType(type, UTF_8);
  }
}
