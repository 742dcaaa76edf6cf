import org.jspecify.annotations.NullMarked;

/** A Netty {@code ByteBufAllocator} whose direct buffers are Tarn's. */
@NullMarked
module dev.tarn.netty {
  requires transitive dev.tarn;
  requires transitive dev.tarn.setup;
  requires transitive io.netty.buffer;
  requires transitive io.netty.common;
  requires static io.netty.codec.http2;
  requires static io.netty.transport;
  requires static org.jspecify;

  exports dev.tarn.netty;
}
