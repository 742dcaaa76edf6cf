package dev.tarn.spring;

import dev.tarn.setup.TarnChannels;
import io.netty.buffer.ByteBufAllocator;
import org.springframework.core.io.buffer.DataBufferFactory;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import org.springframework.http.client.reactive.ClientHttpRequest;
import org.springframework.http.client.reactive.ClientHttpRequestDecorator;
import org.springframework.web.reactive.function.client.ClientRequest;
import org.springframework.web.reactive.function.client.ClientResponse;
import org.springframework.web.reactive.function.client.ExchangeFilterFunction;
import org.springframework.web.reactive.function.client.ExchangeFunction;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.core.publisher.Mono;
import reactor.netty.Connection;

/**
 * Covers a {@code WebClient} with a connector of its own, whose {@code HttpClient} Spring keeps
 * private. It moves each connection to Tarn just before a request is written. By then a TLS
 * handshake or HTTP/2's preface has already gone through Netty's pool.
 */
record AdoptingFilter(Wiring wiring) implements ExchangeFilterFunction {
  static WebClient.Builder addTo(WebClient.Builder builder, Wiring wiring) {
    var filter = new AdoptingFilter(wiring);
    builder.filters(
        filters -> {
          if (!filters.contains(filter)) {
            filters.add(filter);
          }
        });
    return builder;
  }

  @Override
  public Mono<ClientResponse> filter(ClientRequest request, ExchangeFunction next) {
    return next.exchange(
        ClientRequest.from(request)
            .body((outbound, context) -> request.body().insert(adopt(outbound), context))
            .build());
  }

  private ClientHttpRequest adopt(ClientHttpRequest outbound) {
    if (!(outbound.bufferFactory() instanceof NettyDataBufferFactory before
        && before.getByteBufAllocator().equals(ByteBufAllocator.DEFAULT)
        && outbound.getNativeRequest() instanceof Connection connection)) {
      return outbound;
    }
    TarnChannels.adopt(connection.channel(), wiring.allocator(), wiring.guarded());
    var factory = new NettyDataBufferFactory(connection.channel().alloc());
    return new ClientHttpRequestDecorator(outbound) {
      @Override
      public DataBufferFactory bufferFactory() {
        return factory;
      }
    };
  }
}
