package dev.tarn.jetty;

import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.HeapExhaustedError;
import dev.tarn.NativeHeap;
import dev.tarn.testing.WithHeap;
import io.netty.pkitesting.CertificateBuilder;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.eclipse.jetty.alpn.server.ALPNServerConnectionFactory;
import org.eclipse.jetty.http2.server.HTTP2ServerConnectionFactory;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.RetainableByteBuffer;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class JettyTest extends WithHeap {
  private final TarnByteBufferPool pool = new TarnByteBufferPool(heap);

  JettyTest() {
    super(NativeHeap.builder().limit("64m"));
  }

  private static SSLContext selfSigned() throws Exception {
    var identity =
        new CertificateBuilder()
            .subject("CN=localhost")
            .addSanIpAddress("127.0.0.1")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(
        identity.toKeyManagerFactory().getKeyManagers(),
        new TrustManager[] {identity.toTrustManager()},
        null);
    return tls;
  }

  private static ServerConnector secureConnector(Server server, SSLContext tls) {
    var contexts = new SslContextFactory.Server();
    contexts.setSslContext(tls);
    var ssl = new SslConnectionFactory(contexts, "alpn");
    ssl.setDirectBuffersForEncryption(true);
    var alpn = new ALPNServerConnectionFactory();
    alpn.setDefaultProtocol("http/1.1");
    var http1 = new HttpConnectionFactory();
    http1.getHttpConfiguration().addCustomizer(new SecureRequestCustomizer(false));
    var http2 = new HTTP2ServerConnectionFactory(http1.getHttpConfiguration());
    var connector = new ServerConnector(server, ssl, alpn, http2, http1);
    connector.setHost("127.0.0.1");
    return connector;
  }

  /** It reads the whole body first, since the JDK's client does not read while it sends. */
  private static final class Echo extends Handler.Abstract {
    @Override
    public boolean handle(Request request, Response response, Callback done) throws Exception {
      response.write(true, Content.Source.asByteBuffer(request), done);
      return true;
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void bodiesAreEchoedOverTls(HttpClient.Version version) throws Exception {
    SSLContext tls = selfSigned();
    Server server = new Server(null, null, new TarnByteBufferPool(heap));
    ServerConnector connector = secureConnector(server, tls);
    server.addConnector(connector);
    server.setHandler(new Echo());
    server.start();
    try (var client = HttpClient.newBuilder().sslContext(tls).version(version).build()) {
      URI uri = URI.create("https://127.0.0.1:" + connector.getLocalPort());
      inParallel(
          3,
          thread -> {
            var random = new Random(thread);
            for (int i = 0; i < 20; i++) {
              byte[] body = new byte[random.nextInt(1 << random.nextInt(21))];
              random.nextBytes(body);
              var request = HttpRequest.newBuilder(uri).POST(BodyPublishers.ofByteArray(body));
              var answer = client.send(request.build(), BodyHandlers.ofByteArray());
              assertThat(answer.version()).isEqualTo(version);
              assertThat(Arrays.mismatch(answer.body(), body)).isEqualTo(-1);
            }
          });
    } finally {
      server.stop();
    }
    assertThat(heap.stats().allocations()).isGreaterThan(120);
    await().untilAsserted(heap::assertNoLiveBlocks);
  }

  @Test
  void aBlockLivesAsLongAsAnySliceAndIsFreedOnce() {
    RetainableByteBuffer.Mutable buffer = pool.acquire(100, true);
    assertThat(buffer.isDirect() && buffer.isEmpty()).isTrue();
    assertThat(buffer.capacity()).isEqualTo(100);
    buffer.putInt(0x01020304);
    RetainableByteBuffer slice = buffer.slice();
    RetainableByteBuffer copy = buffer.copy();
    assertThat(buffer.release()).isFalse();
    assertThat(heap.stats().liveBlocks()).isEqualTo(2);
    assertThat(slice.getByteBuffer())
        .isEqualTo(copy.getByteBuffer())
        .isEqualTo(ByteBuffer.wrap(new byte[] {1, 2, 3, 4}));
    assertThat(slice.release() && copy.release()).isTrue();
    assertThatIllegalStateException().isThrownBy(buffer::release);
  }

  @Test
  void onlyDirectBuffersCountAgainstTheLimit() {
    assertThatThrownBy(() -> pool.acquire(65 << 20, true)).isInstanceOf(HeapExhaustedError.class);
    RetainableByteBuffer array = pool.acquire(100, false);
    assertThat(array.getByteBuffer().hasArray()).isTrue();
    assertThat(heap.stats().allocations()).isZero();
    assertThat(array.release() && pool.acquire(0, true).release()).isTrue();
  }
}
