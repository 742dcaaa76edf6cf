package dev.tarn.spring;

import dev.tarn.netty.TarnByteBufAllocator;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The allocator, and what uses it. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnClass(name = "io.netty.buffer.ByteBufAllocator")
@Import({ServerConfiguration.class, ClientConfiguration.class})
final class NettyConfiguration {
  @Bean
  @ConditionalOnMissingBean
  TarnByteBufAllocator tarnAllocator(Heaps heaps) {
    return new TarnByteBufAllocator(heaps.main());
  }

  @Bean
  Wiring tarnWiring(TarnByteBufAllocator allocator, Environment environment) {
    Wiring wiring = Wiring.of(allocator, Settings.of(environment));
    LoggerFactory.getLogger(TarnAutoConfiguration.class).info(wiring.describe());
    return wiring;
  }
}
