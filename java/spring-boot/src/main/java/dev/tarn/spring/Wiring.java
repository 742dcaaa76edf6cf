package dev.tarn.spring;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.setup.Tarn;
import dev.tarn.spi.Text;
import io.netty.buffer.ByteBufAllocator;

/**
 * What servers and clients are given.
 *
 * @param leftToAgent whether they get nothing, because the agent puts them on the same heap
 */
record Wiring(TarnByteBufAllocator allocator, boolean guarded, boolean leftToAgent) {
  static Wiring of(TarnByteBufAllocator allocator, Settings settings) {
    return new Wiring(
        allocator,
        settings.guard(),
        SharedHeap.is(allocator.heap()) && Tarn.isTakenOver(ByteBufAllocator.DEFAULT));
  }

  String describe() {
    return "Servers and clients use %s%s, with a limit of %s and the overload guard %s"
        .formatted(
            allocator,
            leftToAgent ? " through the agent" : "",
            Text.size(allocator.heap().stats().limitBytes()),
            guarded ? "on" : "off");
  }
}
