import org.jspecify.annotations.NullMarked;

/** Micrometer meters for Tarn's heaps. */
@NullMarked
@SuppressWarnings({"requires-automatic", "requires-transitive-automatic"}) // Micrometer is one
module dev.tarn.micrometer {
  requires transitive dev.tarn;
  requires transitive micrometer.core;
  requires dev.tarn.setup;
  requires static io.netty.buffer;
  requires static org.jspecify;

  exports dev.tarn.micrometer;
}
