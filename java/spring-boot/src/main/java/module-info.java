import org.jspecify.annotations.NullMarked;

/** Puts Spring Boot WebFlux servers and WebClients on Tarn. */
@NullMarked
@SuppressWarnings("requires-automatic") // Spring's jars are
open module dev.tarn.spring {
  requires dev.tarn.micrometer;
  requires dev.tarn.netty;
  requires org.slf4j;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires static org.jspecify;
  requires static io.netty.transport;
  requires static reactor.netty.core;
  requires static reactor.netty.http;
  requires static spring.boot.http.client;
  requires static spring.boot.reactor.netty;
}
