package dev.tarn.agent;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.F_NEW;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * A change to one of Netty's classes, which gives it a way to call the {@link Hook}:
 *
 * <pre>
 * private static Object tarn$call(Object[] arguments) {
 *   try {
 *     if (tarn$hook == null) {
 *       tarn$hook = (Function) ClassLoader.getSystemClassLoader()
 *           .loadClass("dev.tarn.agent.Hook").getField("INSTANCE").get(null);
 *     }
 *     return tarn$hook.apply(arguments);
 *   } catch (Throwable t) {
 *     return null;
 *   }
 * }
 * </pre>
 *
 * <p>Patched code names only types of its own Netty and of java.base, since its class loader or
 * module may see nothing else. It must be valid in Netty 4.1's class files, which predate
 * invokedynamic. Frames are written out, because computing them would load classes.
 */
abstract class Patch extends ClassVisitor {
  static final Type OBJECT = Type.getType(Object.class);

  private static final Type FUNCTION = Type.getType(Function.class);
  private static final String HOOK = "tarn$hook";
  private static final Method CALL = Method.getMethod("Object tarn$call(Object[])");

  /** The class being patched. */
  final Type self;

  private boolean patchedBefore;

  Patch(String name) {
    super(ASM9, new ClassWriter(ClassWriter.COMPUTE_MAXS));
    self = Type.getObjectType(name);
  }

  /** Whether the class turned out to be the one that the patch was written for. */
  abstract boolean fits();

  /** Returns null if the class is to stay as it is. */
  final byte @Nullable [] rewrite(byte[] original) {
    new ClassReader(original).accept(this, ClassReader.EXPAND_FRAMES);
    return !patchedBefore && fits() ? ((ClassWriter) cv).toByteArray() : null;
  }

  /** A type of the same Netty, by a name such as {@code buffer/ByteBuf}. */
  final Type netty(String name) {
    String own = self.getInternalName();
    int prefixEnd = own.lastIndexOf('/', own.lastIndexOf('/') - 1) + 1;
    return Type.getObjectType(own.substring(0, prefixEnd) + name);
  }

  /** Leaves on the stack the hook's answer to this class and what {@code arguments} push. */
  final void callHook(GeneratorAdapter code, Runnable... arguments) {
    code.push(arguments.length + 1);
    code.newArray(OBJECT);
    for (int i = 0; i <= arguments.length; i++) {
      code.dup();
      code.push(i);
      if (i == 0) {
        code.push(self);
      } else {
        arguments[i - 1].run();
      }
      code.arrayStore(OBJECT);
    }
    code.invokeStatic(self, CALL);
  }

  @Override
  public final FieldVisitor visitField(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      @Nullable Object value) {
    patchedBefore |= name.equals(HOOK); // a debugger or another agent may redefine the class
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public void visitEnd() {
    int access = ACC_PRIVATE | ACC_STATIC | ACC_SYNTHETIC;
    cv.visitField(access, HOOK, FUNCTION.getDescriptor(), null, null).visitEnd();
    GeneratorAdapter code = new GeneratorAdapter(access, CALL, null, null, cv);
    Label start = new Label();
    Label found = new Label();
    Label failed = new Label();
    code.visitTryCatchBlock(start, failed, failed, "java/lang/Throwable");
    code.mark(start);
    code.getStatic(self, HOOK, FUNCTION);
    code.ifNonNull(found);
    findHook(code);
    code.putStatic(self, HOOK, FUNCTION); // a benign race: the hook has no fields
    frame(code, found, new Object[] {"[Ljava/lang/Object;"});
    code.getStatic(self, HOOK, FUNCTION);
    code.loadArg(0);
    code.invokeInterface(FUNCTION, Method.getMethod("Object apply(Object)"));
    code.returnValue();
    frame(code, failed, new Object[0], "java/lang/Throwable");
    code.push((String) null);
    code.returnValue();
    code.endMethod();
    super.visitEnd();
  }

  private static void findHook(GeneratorAdapter code) {
    Type loader = Type.getType(ClassLoader.class);
    code.invokeStatic(loader, Method.getMethod("ClassLoader getSystemClassLoader()"));
    code.push(Hook.class.getName());
    code.invokeVirtual(loader, Method.getMethod("Class loadClass(String)"));
    code.push("INSTANCE");
    code.invokeVirtual(
        Type.getType(Class.class), Method.getMethod("java.lang.reflect.Field getField(String)"));
    code.push((String) null);
    code.invokeVirtual(
        Type.getType(java.lang.reflect.Field.class), Method.getMethod("Object get(Object)"));
    code.checkCast(FUNCTION);
  }

  /** Places a jump target. */
  static void frame(MethodVisitor code, Label label, Object[] locals, Object... stack) {
    code.visitLabel(label);
    code.visitFrame(F_NEW, locals.length, locals, stack.length, stack);
  }
}
