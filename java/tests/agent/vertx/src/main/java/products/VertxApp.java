package products;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import org.jspecify.annotations.NullMarked;

/** A Vert.x server and client: HTTP/1.1 in the clear, and HTTP/2 with TLS. */
@NullMarked
public final class VertxApp {
  private VertxApp() {}

  public static void main(String[] args) throws Exception {
    Vertx vertx = Vertx.vertx();
    try {
      run(vertx, new HttpServerOptions(), new HttpClientOptions());
      run(
          vertx,
          new HttpServerOptions()
              .setSsl(true)
              .setUseAlpn(true)
              .setKeyCertOptions(KeyCertOptions.wrap(Traffic.keys())),
          new HttpClientOptions()
              .setSsl(true)
              .setUseAlpn(true)
              .setProtocolVersion(HttpVersion.HTTP_2)
              .setTrustOptions(TrustOptions.wrap(Traffic.trust(Traffic.identity()))));
    } finally {
      vertx.close().await();
    }
  }

  private static void run(Vertx vertx, HttpServerOptions serving, HttpClientOptions calling)
      throws Exception {
    HttpVersion version = calling.getProtocolVersion();
    int port =
        vertx
            .createHttpServer(serving)
            .requestHandler(
                request -> {
                  if (request.version() == version) {
                    request.body().onSuccess(request.response()::end);
                  } else {
                    request.response().setStatusCode(505).end();
                  }
                })
            .listen(0, Traffic.HOST)
            .await()
            .actualPort();
    HttpClient client = vertx.createHttpClient(calling);
    var context = vertx.getOrCreateContext();
    Traffic.run(
        version.alpnName(),
        message ->
            // On the event loop, or the body could pass before its handler is set.
            Future.<Buffer>future(
                    body -> context.runOnContext(_ -> post(client, port, message).onComplete(body)))
                .await()
                .getBytes());
    client.close().await();
  }

  private static Future<Buffer> post(HttpClient client, int port, byte[] message) {
    return client
        .request(HttpMethod.POST, port, Traffic.HOST, "/")
        .compose(request -> request.send(Buffer.buffer(message)).compose(HttpClientResponse::body));
  }
}
