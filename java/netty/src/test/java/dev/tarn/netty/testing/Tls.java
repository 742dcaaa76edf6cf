package dev.tarn.netty.testing;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.pkitesting.CertificateBuilder;

/** The two ends of TLS under a new self-signed certificate. */
public record Tls(SslContext server, SslContext client) {
  public static Tls by(SslProvider provider) throws Exception {
    var identity =
        new CertificateBuilder()
            .subject("CN=localhost")
            .addSanDnsName("localhost")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    return new Tls(
        SslContextBuilder.forServer(identity.toKeyManagerFactory()).sslProvider(provider).build(),
        SslContextBuilder.forClient()
            .trustManager(identity.getCertificate())
            .sslProvider(provider)
            .build());
  }

  public void accept(Channel channel) {
    channel.pipeline().addFirst(server.newHandler(channel.alloc()));
  }

  public void connect(Channel channel) {
    channel.pipeline().addFirst(client.newHandler(channel.alloc(), "localhost", 0));
  }
}
