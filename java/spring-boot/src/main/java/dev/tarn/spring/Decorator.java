package dev.tarn.spring;

import java.util.function.BiFunction;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;

/** Puts every bean of one type on Tarn, whoever defined it. */
record Decorator<T>(Class<T> type, ObjectProvider<Wiring> wiring, BiFunction<T, Wiring, T> change)
    implements BeanPostProcessor {
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    return type.isInstance(bean) && !wiring.getObject().leftToAgent()
        ? change.apply(type.cast(bean), wiring.getObject())
        : bean;
  }
}
