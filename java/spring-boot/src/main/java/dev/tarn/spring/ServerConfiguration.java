package dev.tarn.spring;

import static java.lang.invoke.MethodType.methodType;
import static java.util.Objects.requireNonNull;

import dev.tarn.setup.TarnReactor;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelOption;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.springframework.beans.PropertyAccessorFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;
import reactor.netty.http.server.HttpServer;

/**
 * Adds a {@code NettyServerCustomizer} to every {@code NettyReactiveWebServerFactory}. Boot 3.5 has
 * those two types in one package and Boot 4 in another, so this class knows them by name alone.
 */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(HttpServer.class)
final class ServerConfiguration {
  static final String BEAN = "tarnServerFactories";

  private static final List<String> PACKAGES =
      List.of(
          "org.springframework.boot.reactor.netty", "org.springframework.boot.web.embedded.netty");

  /** An allocator that the application has set itself stays. */
  static HttpServer customize(Wiring given, HttpServer server) {
    Object own = server.configuration().childOptions().get(ChannelOption.ALLOCATOR);
    return TarnReactor.server(
        server, own instanceof ByteBufAllocator kept ? kept : given.allocator(), given.guarded());
  }

  @Bean(BEAN)
  static BeanPostProcessor tarnServerFactories(ObjectProvider<Wiring> wiring)
      throws ReflectiveOperationException {
    for (String home : PACKAGES) {
      String factory = home + ".NettyReactiveWebServerFactory";
      if (ClassUtils.isPresent(factory, ServerConfiguration.class.getClassLoader())) {
        return decorator(
            Class.forName(factory), Class.forName(home + ".NettyServerCustomizer"), wiring);
      }
    }
    return new BeanPostProcessor() {}; // an application with Reactor Netty's client alone
  }

  private static <T> Decorator<T> decorator(
      Class<T> factoryType, Class<?> customizerType, ObjectProvider<Wiring> wiring)
      throws ReflectiveOperationException {
    MethodHandle customize =
        MethodHandles.lookup()
            .findStatic(
                ServerConfiguration.class,
                "customize",
                methodType(HttpServer.class, Wiring.class, HttpServer.class));
    return new Decorator<>(
        factoryType,
        wiring,
        (factory, given) -> {
          var properties = PropertyAccessorFactory.forBeanPropertyAccess(factory);
          var all =
              new ArrayList<Object>(
                  (Collection<?>) requireNonNull(properties.getPropertyValue("serverCustomizers")));
          all.add(MethodHandleProxies.asInterfaceInstance(customizerType, customize.bindTo(given)));
          properties.setPropertyValue("serverCustomizers", all);
          return factory;
        });
  }
}
