package example;

import dev.tarn.NativeHeap;
import dev.tarn.spring.ConditionalOnTarn;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** A JDK before 25 cannot load its bean's type, and must never come to. */
@Configuration
@ConditionalOnTarn
class Heaps {
  @Bean
  NativeHeap heap() {
    return NativeHeap.shared();
  }
}
