package dev.tarn.spring;

import dev.tarn.NativeHeap;
import dev.tarn.micrometer.TarnMetrics;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.channel.ChannelOption;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.http.client.autoconfigure.reactive.ClientHttpConnectorBuilderCustomizer;
import org.springframework.boot.http.client.reactive.ReactorClientHttpConnectorBuilder;
import org.springframework.boot.reactor.netty.NettyServerCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.type.AnnotatedTypeMetadata;
import reactor.netty.http.client.HttpClient;

/**
 * Sets Tarn's allocator on the Reactor Netty server and on every {@code WebClient} made from Spring
 * Boot's builder, and binds the meters. It uses the application's {@link NativeHeap} bean, or else
 * the shared heap. {@code tarn.enabled=false} turns it off, as does a platform that Tarn lacks.
 */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "tarn.enabled", matchIfMissing = true)
@Conditional(TarnAutoConfiguration.Available.class)
public final class TarnAutoConfiguration {
  /** For Spring Boot. */
  public TarnAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  NativeHeap tarnHeap() {
    return NativeHeap.shared();
  }

  @Bean
  @ConditionalOnMissingBean
  TarnByteBufAllocator tarnAllocator(NativeHeap heap) {
    return new TarnByteBufAllocator(heap);
  }

  @Bean
  @ConditionalOnMissingBean
  TarnMetrics tarnMetrics(NativeHeap heap) {
    return new TarnMetrics(heap);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(NettyServerCustomizer.class)
  static final class Server {
    @Bean
    NettyServerCustomizer tarnServer(TarnByteBufAllocator allocator) {
      return server -> server.childOption(ChannelOption.ALLOCATOR, allocator);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({ClientHttpConnectorBuilderCustomizer.class, HttpClient.class})
  static final class Client {
    @Bean
    ClientHttpConnectorBuilderCustomizer<ReactorClientHttpConnectorBuilder> tarnClient(
        TarnByteBufAllocator allocator) {
      return builder ->
          builder.withHttpClientCustomizer(
              client -> client.option(ChannelOption.ALLOCATOR, allocator));
    }
  }

  static final class Available implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      Throwable cause = NativeHeap.unavailabilityCause();
      if (cause != null) {
        LoggerFactory.getLogger(TarnAutoConfiguration.class)
            .warn("Staying on Netty's allocator: {}", cause.getMessage());
      }
      return cause == null;
    }
  }
}
