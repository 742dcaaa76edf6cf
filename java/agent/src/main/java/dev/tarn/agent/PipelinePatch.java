package dev.tarn.agent;

import static org.objectweb.asm.Opcodes.ASM9;

import org.jspecify.annotations.Nullable;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Shows the hook each channel that becomes active, for the overload guard.
 *
 * <pre>
 * public final ChannelPipeline fireChannelActive() {
 *   tarn$call(DefaultChannelPipeline.class, channel());
 *   ...
 * </pre>
 */
final class PipelinePatch extends Patch {
  private final Method channel = new Method("channel", netty("channel/Channel"), new Type[0]);
  private boolean hasChannel;
  private boolean hooked;

  private PipelinePatch(String name) {
    super(name);
  }

  static byte @Nullable [] apply(String name, byte[] original) {
    return new PipelinePatch(name).rewrite(original);
  }

  /** Netty 3 has a class of this name too, and no allocator to take over. */
  @Override
  boolean fits() {
    return hooked && hasChannel;
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    Method method = new Method(name, descriptor);
    hasChannel |= method.equals(channel);
    MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
    if (!name.equals("fireChannelActive")) {
      return out;
    }
    return new MethodVisitor(ASM9, out) {
      @Override
      public void visitCode() {
        super.visitCode();
        GeneratorAdapter code = new GeneratorAdapter(access, method, out);
        callHook(
            code,
            () -> {
              code.loadThis();
              code.invokeVirtual(self, channel);
            });
        code.pop();
        hooked = true;
      }
    };
  }
}
