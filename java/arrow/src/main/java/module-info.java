import org.jspecify.annotations.NullMarked;

/** Apache Arrow buffers on Tarn. */
@NullMarked
module dev.tarn.arrow {
  requires transitive dev.tarn;
  requires transitive org.apache.arrow.memory.core;
  requires static org.jspecify;

  exports dev.tarn.arrow;
}
