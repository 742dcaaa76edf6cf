package dev.tarn.spring;

import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.ImportSelector;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;

/**
 * Puts a Spring Boot 3.5 or 4 application's Reactor Netty servers and clients on Tarn, and adds the
 * meters and an Actuator endpoint. Where Tarn is off it logs why, and adds nothing.
 */
@AutoConfiguration
@Import(TarnAutoConfiguration.WhereTarnRuns.class)
public final class TarnAutoConfiguration {
  /** For Spring Boot. */
  public TarnAutoConfiguration() {}

  /**
   * It names the configuration as text, since a JDK before 25 cannot load the types of its beans.
   */
  record WhereTarnRuns(Environment environment) implements ImportSelector {
    @Override
    public String[] selectImports(AnnotationMetadata importer) {
      String why = Settings.of(environment).switchOn();
      if (why != null) {
        LoggerFactory.getLogger(TarnAutoConfiguration.class)
            .warn("Tarn is off, and Netty's allocator stays: {}", why);
        return new String[0];
      }
      return new String[] {"dev.tarn.spring.HeapConfiguration"};
    }
  }
}
