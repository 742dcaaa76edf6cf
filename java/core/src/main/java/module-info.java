import org.jspecify.annotations.NullMarked;

/** Off-heap memory: heaps, buffers and arenas. Run with native access enabled for this module. */
@NullMarked
module dev.tarn {
  requires static java.management;
  requires static jdk.jfr;
  requires org.slf4j;
  requires static org.jspecify;

  exports dev.tarn;
  exports dev.tarn.spi;
}
