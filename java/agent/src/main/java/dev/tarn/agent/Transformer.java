package dev.tarn.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import org.jspecify.annotations.Nullable;

/** Picks Netty's classes by the ends of their names, which shading leaves alone. */
final class Transformer implements ClassFileTransformer {
  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name == null) {
      return null;
    }
    try {
      if (name.endsWith("/buffer/PooledByteBufAllocator")
          || name.endsWith("/buffer/AdaptiveByteBufAllocator")) {
        return AllocatorPatch.apply(name, bytes);
      }
      if (name.endsWith("/channel/DefaultChannelPipeline")) {
        return PipelinePatch.apply(name, bytes);
      }
    } catch (RuntimeException | LinkageError e) {
      // The JVM would drop it in silence.
      Console.warn("left " + name.replace('/', '.') + " alone: " + e);
    }
    return null;
  }
}
