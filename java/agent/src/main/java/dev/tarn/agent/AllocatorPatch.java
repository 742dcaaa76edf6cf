package dev.tarn.agent;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INTEGER;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.NOP;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.commons.GeneratorAdapter;
import org.objectweb.asm.commons.Method;

/**
 * Puts a Tarn allocator behind Netty's pooled or adaptive one. The object stays Netty's, since
 * libraries such as Vert.x test its exact class.
 *
 * <pre>
 * class PooledByteBufAllocator ... implements Supplier {
 *   private final ByteBufAllocator tarn$allocator;  // null if the hook left this one alone
 *
 *   PooledByteBufAllocator(...) {
 *     super(...);
 *     tarn$allocator = tarn$call(PooledByteBufAllocator.class, this, nDirectArena, alignment);
 *     ...
 *   }
 *
 *   protected ByteBuf newDirectBuffer(int initial, int max) {
 *     if (tarn$allocator != null) return tarn$allocator.directBuffer(initial, max);
 *     ...
 *   }
 *   // and so for calculateNewCapacity, usedDirectMemory and pinnedDirectMemory
 *
 *   public Object get() { return tarn$allocator; }
 * }
 * </pre>
 */
final class AllocatorPatch extends Patch {
  private static final String FIELD = "tarn$allocator";
  private static final Method GROWTH = Method.getMethod("int calculateNewCapacity(int, int)");
  private static final Method USED = Method.getMethod("long usedDirectMemory()");
  private static final Method PINNED = Method.getMethod("long pinnedDirectMemory()");
  private static final Method GET = Method.getMethod("Object get()");

  private final Type allocator = netty("buffer/ByteBufAllocator");
  private final Type base = netty("buffer/AbstractByteBufAllocator");
  private final Method newBuffer =
      new Method("newDirectBuffer", "(II)" + netty("buffer/ByteBuf").getDescriptor());
  private final Set<Method> declared = new HashSet<>();
  private boolean hooked;

  private AllocatorPatch(String name) {
    super(name);
  }

  static byte @Nullable [] apply(String name, byte[] original) {
    return new AllocatorPatch(name).rewrite(original);
  }

  @Override
  boolean fits() {
    boolean fits = hooked && declared.contains(newBuffer) && !declared.contains(GET);
    if (!fits) {
      Console.warn("left " + self.getClassName() + " alone: it is not of Netty 4.1 or 4.2");
    }
    return fits;
  }

  @Override
  public void visit(
      int version,
      int access,
      String name,
      @Nullable String signature,
      String superName,
      String[] interfaces) {
    String[] more = Arrays.copyOf(interfaces, interfaces.length + 1);
    more[interfaces.length] = "java/util/function/Supplier";
    super.visit(version, access, name, signature, superName, more);
  }

  @Override
  public MethodVisitor visitMethod(
      int access,
      String name,
      String descriptor,
      @Nullable String signature,
      String @Nullable [] exceptions) {
    Method method = new Method(name, descriptor);
    declared.add(method);
    MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
    GeneratorAdapter code = new GeneratorAdapter(access, method, out);
    Consumer<GeneratorAdapter> redirect = redirect(method);
    return new MethodVisitor(ASM9, out) {
      @Override
      public void visitCode() {
        super.visitCode();
        if (redirect != null) {
          returnIfTakenOver(code, redirect);
        }
      }

      @Override
      public void visitMethodInsn(
          int opcode, String owner, String callee, String calleeType, boolean isInterface) {
        super.visitMethodInsn(opcode, owner, callee, calleeType, isInterface);
        if (callee.equals("<init>") && owner.equals(base.getInternalName())) {
          askHook(code, descriptor);
        }
      }
    };
  }

  /** Straight after {@code super(...)}, while the parameters are sure to hold the arguments. */
  private void askHook(GeneratorAdapter code, String constructor) {
    // (preferDirect, nHeapArena, nDirectArena, ..., useCacheForAllThreads, alignment)
    boolean pooled = constructor.startsWith("(ZII");
    boolean aligns = pooled && constructor.endsWith("ZI)V");
    code.loadThis();
    callHook(
        code,
        code::loadThis,
        () -> pushArgument(code, pooled ? 2 : -1),
        () -> pushArgument(code, aligns ? code.getArgumentTypes().length - 1 : -1));
    code.checkCast(allocator);
    code.putField(self, FIELD, allocator);
    hooked = true;
  }

  /** Pushes the boxed int, or null for an argument that this constructor lacks. */
  private static void pushArgument(GeneratorAdapter code, int index) {
    if (index < 0) {
      code.push((String) null);
    } else {
      code.loadArg(index);
      code.valueOf(Type.INT_TYPE);
    }
  }

  /** The code that turns the Tarn allocator, on the stack, into the method's result. */
  private @Nullable Consumer<GeneratorAdapter> redirect(Method method) {
    if (method.equals(newBuffer) || method.equals(GROWTH)) {
      String name = method.equals(newBuffer) ? "directBuffer" : method.getName();
      return code -> {
        code.loadArgs();
        code.invokeInterface(allocator, new Method(name, method.getDescriptor()));
      };
    }
    if (method.equals(USED)) {
      return this::askMetric;
    }
    return method.equals(PINNED) ? AllocatorPatch::askPinned : null;
  }

  private void askMetric(GeneratorAdapter code) {
    Type provider = netty("buffer/ByteBufAllocatorMetricProvider");
    Type metric = netty("buffer/ByteBufAllocatorMetric");
    code.checkCast(provider);
    code.invokeInterface(provider, new Method("metric", metric, new Type[0]));
    code.invokeInterface(metric, USED);
  }

  /** By reflection, since no interface of Netty's has this method. */
  private static void askPinned(GeneratorAdapter code) {
    code.dup();
    code.invokeVirtual(OBJECT, Method.getMethod("Class getClass()"));
    code.push(PINNED.getName());
    code.push((String) null);
    code.invokeVirtual(
        Type.getType(Class.class),
        Method.getMethod("java.lang.reflect.Method getMethod(String, Class[])"));
    code.swap();
    code.push((String) null);
    code.invokeVirtual(
        Type.getType(java.lang.reflect.Method.class),
        Method.getMethod("Object invoke(Object, Object[])"));
    code.unbox(Type.LONG_TYPE);
  }

  private void returnIfTakenOver(GeneratorAdapter code, Consumer<GeneratorAdapter> redirect) {
    Label original = new Label();
    pushAllocator(code);
    code.ifNull(original);
    pushAllocator(code);
    redirect.accept(code);
    code.returnValue();
    List<Object> locals = new ArrayList<>(List.of(self.getInternalName()));
    while (locals.size() <= code.getArgumentTypes().length) {
      locals.add(INTEGER);
    }
    frame(code, original, locals.toArray());
    code.visitInsn(NOP); // the original code may begin with a frame of its own
  }

  private void pushAllocator(GeneratorAdapter code) {
    code.loadThis();
    code.getField(self, FIELD, allocator);
  }

  @Override
  public void visitEnd() {
    int access = ACC_PRIVATE | ACC_FINAL | ACC_SYNTHETIC;
    cv.visitField(access, FIELD, allocator.getDescriptor(), null, null).visitEnd();

    GeneratorAdapter get = new GeneratorAdapter(ACC_PUBLIC, GET, null, null, cv);
    pushAllocator(get);
    get.returnValue();
    get.endMethod();

    if (!declared.contains(GROWTH)) {
      // Written through this visitor, which redirects it like a method of Netty's.
      GeneratorAdapter growth = new GeneratorAdapter(ACC_PUBLIC, GROWTH, null, null, this);
      growth.visitCode();
      growth.loadThis();
      growth.loadArgs();
      growth.visitMethodInsn(
          INVOKESPECIAL, base.getInternalName(), GROWTH.getName(), GROWTH.getDescriptor(), false);
      growth.returnValue();
      growth.endMethod();
    }
    super.visitEnd();
  }
}
