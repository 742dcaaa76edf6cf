import org.jspecify.annotations.NullMarked;

/** Puts Netty on Tarn where Tarn runs, and leaves it alone elsewhere. It loads on JDK 17. */
@NullMarked
@SuppressWarnings("requires-automatic") // reactor-netty is one
module dev.tarn.setup {
  requires static io.netty.buffer;
  requires static io.netty.transport;
  requires static org.jspecify;
  requires static reactor.netty.core;

  exports dev.tarn.setup;
}
