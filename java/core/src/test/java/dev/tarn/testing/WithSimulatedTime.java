package dev.tarn.testing;

/**
 * As {@link WithHeap}, but the heap's background work runs only when the test advances its clock.
 */
public abstract class WithSimulatedTime extends WithHeap {
  protected final ManualClock clock;

  protected WithSimulatedTime() {
    this(new ManualClock());
  }

  private WithSimulatedTime(ManualClock clock) {
    super(clock.builder());
    this.clock = clock;
  }
}
