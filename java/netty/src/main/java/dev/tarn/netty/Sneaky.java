package dev.tarn.netty;

/** Throws what was caught as it is, checked or not. */
final class Sneaky {
  private Sneaky() {}

  /** It never returns; the type is for {@code throw}. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  static <E extends Throwable> E rethrow(Throwable failure) throws E {
    throw (E) failure;
  }
}
