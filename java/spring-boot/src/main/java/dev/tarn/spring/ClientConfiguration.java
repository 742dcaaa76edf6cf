package dev.tarn.spring;

import dev.tarn.setup.TarnReactor;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.http.client.ReactorClientHttpRequestFactoryBuilder;
import org.springframework.boot.http.client.reactive.ReactorClientHttpConnectorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.netty.http.client.HttpClient;

/** Every bean through which an application gets a Reactor Netty client. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HttpClient.class)
final class ClientConfiguration {
  /** An allocator that the application has set itself stays. */
  private static HttpClient customize(HttpClient client, Wiring given) {
    Object own = client.configuration().options().get(ChannelOption.ALLOCATOR);
    return TarnReactor.client(
        client, own instanceof ByteBufAllocator kept ? kept : given.allocator(), given.guarded());
  }

  @Bean
  static BeanPostProcessor tarnHttpClients(ObjectProvider<Wiring> wiring) {
    return new Decorator<>(HttpClient.class, wiring, ClientConfiguration::customize);
  }

  /** Boot 3.5 and 4 have these builders in one package, unlike their customizers. */
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(
      value = ReactorClientHttpConnectorBuilder.class,
      name = "org.springframework.http.client.reactive.ReactorClientHttpConnector")
  static final class Builders {
    @Bean
    static BeanPostProcessor tarnConnectorBuilders(ObjectProvider<Wiring> wiring) {
      return new Decorator<>(
          ReactorClientHttpConnectorBuilder.class,
          wiring,
          (builder, given) -> builder.withHttpClientCustomizer(each -> customize(each, given)));
    }

    @Bean
    static BeanPostProcessor tarnRequestFactoryBuilders(ObjectProvider<Wiring> wiring) {
      return new Decorator<>(
          ReactorClientHttpRequestFactoryBuilder.class,
          wiring,
          (builder, given) -> builder.withHttpClientCustomizer(each -> customize(each, given)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(WebClient.class)
  static final class WebClients {
    @Bean
    static BeanPostProcessor tarnWebClientBuilders(ObjectProvider<Wiring> wiring) {
      return new Decorator<>(WebClient.Builder.class, wiring, AdoptingFilter::addTo);
    }

    /** Spring's own class alone, since a mock or a wrapper would not survive being rebuilt. */
    @Bean
    static BeanPostProcessor tarnWebClients(ObjectProvider<Wiring> wiring) {
      return new Decorator<>(
          WebClient.class,
          wiring,
          (client, given) ->
              client.getClass().getSimpleName().equals("DefaultWebClient")
                  ? AdoptingFilter.addTo(client.mutate(), given).build()
                  : client);
    }
  }
}
