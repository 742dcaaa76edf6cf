package products;

import static io.micronaut.http.MediaType.APPLICATION_OCTET_STREAM;

import io.micronaut.http.HttpRequest;
import io.micronaut.http.annotation.Body;
import io.micronaut.http.annotation.Controller;
import io.micronaut.http.annotation.Post;
import io.micronaut.http.client.HttpClient;
import io.micronaut.runtime.Micronaut;
import io.micronaut.runtime.server.EmbeddedServer;
import java.util.Map;
import org.jspecify.annotations.NullMarked;

/** A Micronaut server that its own HTTP client calls. */
@NullMarked
@Controller
public class MicronautApp {
  @Post(uri = "/echo", processes = APPLICATION_OCTET_STREAM)
  byte[] echo(@Body byte[] body) {
    return body;
  }

  public static void main(String[] args) throws Exception {
    try (var context =
            Micronaut.build(args)
                // No look for a cloud's metadata service.
                .deduceEnvironment(false)
                .deduceCloudEnvironment(false)
                .properties(
                    Map.of(
                        "micronaut.server.host", Traffic.HOST,
                        "micronaut.server.port", "0",
                        "micronaut.http.client.read-timeout", "1m"))
                .start();
        var client =
            context.createBean(HttpClient.class, context.getBean(EmbeddedServer.class).getURL())) {
      Traffic.run(
          "HTTP/1.1",
          message ->
              client
                  .toBlocking()
                  .retrieve(
                      HttpRequest.POST("/echo", message).contentType(APPLICATION_OCTET_STREAM),
                      byte[].class));
    }
  }
}
