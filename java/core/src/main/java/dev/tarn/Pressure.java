package dev.tarn;

/**
 * How close a heap's live bytes and metadata are to its limit. A level ends 8 percentage points
 * below where it begins, so that a load near a boundary does not flutter.
 */
public enum Pressure {
  /** Below half. */
  NORMAL,

  /** From 50%. */
  MODERATE,

  /** From 70%: time to slow down the largest users. */
  HIGH,

  /** From 85%: requests are about to fail. */
  CRITICAL
}
