package dev.tarn.internal.events;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tarn's logger. It is looked up at each use, so that no class's initializer runs a backend. */
public final class Log {
  private Log() {}

  public static Logger get() {
    return LoggerFactory.getLogger("dev.tarn.NativeHeap");
  }

  /** Users' text, with nothing in it that would start a line or steer a terminal. */
  public static String printable(String text) {
    return text.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?");
  }
}
