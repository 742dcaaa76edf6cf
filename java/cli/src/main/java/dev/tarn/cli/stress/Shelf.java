package dev.tarn.cli.stress;

import dev.tarn.cli.stress.Blocks.Held;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Live blocks. Whoever puts one in verifies and releases the one that it displaces. */
final class Shelf implements AutoCloseable {
  private final AtomicReferenceArray<@Nullable Held> places;

  Shelf(int size) {
    places = new AtomicReferenceArray<>(size);
  }

  void put(@Nullable Held held, RandomGenerator random) {
    replace(random.nextInt(places.length()), held);
  }

  private void replace(int place, @Nullable Held held) {
    Held displaced = places.getAndSet(place, held);
    if (displaced != null) {
      displaced.verifyAndRelease();
    }
  }

  @Override
  public void close() {
    for (int place = 0; place < places.length(); place++) {
      replace(place, null);
    }
  }
}
