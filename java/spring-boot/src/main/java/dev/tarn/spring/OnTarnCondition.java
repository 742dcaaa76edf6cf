package dev.tarn.spring;

import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;

final class OnTarnCondition extends SpringBootCondition {
  @Override
  public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata target) {
    String why = Settings.of(context.getEnvironment()).switchOn();
    return why == null ? ConditionOutcome.match() : ConditionOutcome.noMatch("Tarn is off: " + why);
  }
}
