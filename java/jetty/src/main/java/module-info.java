import org.jspecify.annotations.NullMarked;

/** Jetty's buffers on Tarn. */
@NullMarked
module dev.tarn.jetty {
  requires transitive dev.tarn;
  requires transitive org.eclipse.jetty.io;
  requires static org.jspecify;

  exports dev.tarn.jetty;
}
