package dev.tarn.spring;

import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextType;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.annotation.Bean;

/** A management port's server is made in a child context, which inherits no post-processor. */
@ManagementContextConfiguration(value = ManagementContextType.CHILD, proxyBeanMethods = false)
@ConditionalOnBean(name = ServerConfiguration.BEAN)
final class ManagementPortConfiguration {
  @Bean
  static BeanPostProcessor tarnManagementServerFactory(BeanFactory beans) {
    return beans.getBean(ServerConfiguration.BEAN, BeanPostProcessor.class);
  }
}
