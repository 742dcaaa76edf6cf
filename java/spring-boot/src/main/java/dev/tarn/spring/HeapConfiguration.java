package dev.tarn.spring;

import dev.tarn.NativeHeap;
import dev.tarn.micrometer.NettyPoolMetrics;
import dev.tarn.micrometer.TarnMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.List;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** The heaps, and the ways to look at them. */
@Configuration(proxyBeanMethods = false)
@Import(NettyConfiguration.class)
final class HeapConfiguration {
  /** It runs before any bean can have used the shared heap. */
  @Bean
  static BeanFactoryPostProcessor tarnSettings() {
    return beans -> SharedHeap.configure(Settings.of(beans.getBean(Environment.class)));
  }

  @Bean
  @ConditionalOnMissingBean
  NativeHeap tarnHeap() {
    return NativeHeap.shared();
  }

  @Bean
  Heaps tarnHeaps(ListableBeanFactory beans, Environment environment) {
    return Heaps.of(beans, environment);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static final class Meters {
    @Bean
    @ConditionalOnMissingBean
    TarnMetrics tarnMetrics(Heaps heaps) {
      return new TarnMetrics(heaps.main());
    }

    @Bean
    EveryHeapsMetrics tarnEveryHeapsMetrics(Heaps heaps) {
      return new EveryHeapsMetrics(heaps.byName().values().stream().map(TarnMetrics::new).toList());
    }

    @Bean
    @ConditionalOnClass(name = "io.netty.buffer.ByteBufAllocator")
    @ConditionalOnMissingBean
    NettyPoolMetrics tarnNettyPoolMetrics() {
      return new NettyPoolMetrics();
    }
  }

  /** Binding a heap a second time adds no meter. */
  record EveryHeapsMetrics(List<TarnMetrics> heaps) implements MeterBinder, AutoCloseable {
    @Override
    public void bindTo(MeterRegistry registry) {
      heaps.forEach(heap -> heap.bindTo(registry));
    }

    @Override
    public void close() {
      heaps.forEach(TarnMetrics::close);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static final class Actuator {
    @Bean
    @ConditionalOnAvailableEndpoint
    TarnEndpoint tarnEndpoint(Heaps heaps) {
      return new TarnEndpoint(heaps);
    }
  }
}
