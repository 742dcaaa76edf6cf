package dev.tarn.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Conditional;

/**
 * Leaves out a configuration class or a bean where Tarn is off. To start on a JDK before 25, put it
 * on a scanned class: Spring loads the types of all the methods of a class that it keeps.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@Conditional(OnTarnCondition.class)
public @interface ConditionalOnTarn {}
