package dev.tarn.agent;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** The build puts this in the place of SLF4J's {@code LoggerFactory}, for the jar's tarn-core. */
public final class ConsoleLogger extends LegacyAbstractLogger {
  private static final long serialVersionUID = 1;

  private ConsoleLogger(String name) {
    this.name = name;
  }

  /** {@return a logger that writes to standard error, from the level INFO up} */
  public static Logger getLogger(String name) {
    return new ConsoleLogger(name);
  }

  @Override
  protected void handleNormalizedLoggingCall(
      Level level,
      @Nullable Marker marker,
      String pattern,
      Object @Nullable [] arguments,
      @Nullable Throwable failure) {
    String message = MessageFormatter.basicArrayFormat(pattern, arguments);
    String label = level == Level.WARN ? "warning" : level.name().toLowerCase(Locale.ROOT);
    Console.say(label + ": " + message);
    if (failure != null) {
      failure.printStackTrace(System.err);
    }
  }

  @Override
  protected @Nullable String getFullyQualifiedCallerName() {
    return null;
  }

  @Override
  public boolean isTraceEnabled() {
    return false;
  }

  @Override
  public boolean isDebugEnabled() {
    return false;
  }

  @Override
  public boolean isInfoEnabled() {
    return true;
  }

  @Override
  public boolean isWarnEnabled() {
    return true;
  }

  @Override
  public boolean isErrorEnabled() {
    return true;
  }
}
