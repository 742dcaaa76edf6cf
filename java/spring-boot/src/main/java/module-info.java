import org.jspecify.annotations.NullMarked;

/** Puts Spring Boot's Reactor Netty servers and clients on Tarn. */
@NullMarked
@SuppressWarnings("requires-automatic") // Spring's jars are
open module dev.tarn.spring {
  requires dev.tarn.micrometer;
  requires dev.tarn.netty;
  requires org.slf4j;
  requires spring.beans;
  requires spring.boot;
  requires spring.boot.autoconfigure;
  requires spring.context;
  requires spring.core;
  requires static io.netty.transport;
  requires static org.jspecify;
  requires static org.reactivestreams;
  requires static reactor.core;
  requires static reactor.netty.core;
  requires static reactor.netty.http;
  requires static spring.boot.actuator;
  requires static spring.boot.actuator.autoconfigure;
  requires static spring.boot.http.client;
  requires static spring.web;
  requires static spring.webflux;

  exports dev.tarn.spring;
}
