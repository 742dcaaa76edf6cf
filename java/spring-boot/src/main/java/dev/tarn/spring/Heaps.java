package dev.tarn.spring;

import dev.tarn.NativeHeap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;

/**
 * An application's heaps.
 *
 * @param main the one for servers and clients
 * @param byName the heap beans by bean name, and the shared heap if it is in use and is not a bean
 */
record Heaps(NativeHeap main, Map<String, NativeHeap> byName) {
  static Heaps of(ListableBeanFactory beans, Environment environment) {
    var byName =
        new LinkedHashMap<>(
            BeanFactoryUtils.beansOfTypeIncludingAncestors(beans, NativeHeap.class));
    String named = Settings.of(environment).heap();
    NativeHeap main =
        named != null ? byName.get(named) : beans.getBeanProvider(NativeHeap.class).getIfUnique();
    if (main == null) {
      if (named != null) {
        throw new InvalidConfigurationPropertyValueException(
            "tarn.heap", named, "It must name one of the NativeHeap beans " + byName.keySet());
      }
      LoggerFactory.getLogger(TarnAutoConfiguration.class)
          .warn(
              "Servers and clients use the shared heap, since none of the beans {} is @Primary or"
                  + " named by tarn.heap",
              byName.keySet());
      main = NativeHeap.shared();
    }
    for (var bean : byName.entrySet()) {
      if (bean.getValue().equals(main) && !SharedHeap.is(main)) {
        SharedHeap.refuseBeside(bean.getKey(), environment);
      }
    }
    if ((SharedHeap.is(main) || Settings.underAgent())
        && !byName.containsValue(NativeHeap.shared())) {
      byName.putIfAbsent(SharedHeap.NAME, NativeHeap.shared());
    }
    return new Heaps(main, Collections.unmodifiableMap(byName));
  }
}
