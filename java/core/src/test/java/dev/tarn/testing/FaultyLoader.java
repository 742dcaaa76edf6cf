package dev.tarn.testing;

import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.CLASS_INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.net.URL;
import java.util.concurrent.Callable;

/** Loads Tarn anew, with a {@link Faults#point} before every call and allocation in its code. */
public final class FaultyLoader extends ClassLoader {
  private static final ClassDesc FAULTS = ClassDesc.of(Faults.class.getName());

  static {
    registerAsParallelCapable();
  }

  private final ClassFile classFile =
      ClassFile.of(
          ClassFile.ClassHierarchyResolverOption.of(
              ClassHierarchyResolver.ofResourceParsing(getParent())));

  private FaultyLoader() {
    super(FaultyLoader.class.getClassLoader());
  }

  /** Calls a public class's no-argument constructor and then its {@code call}, in a new loader. */
  public static Object call(Class<? extends Callable<?>> test) throws Exception {
    return ((Callable<?>)
            new FaultyLoader().loadClass(test.getName()).getConstructor().newInstance())
        .call();
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!name.startsWith("dev.tarn.")) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : define(name);
    }
  }

  private Class<?> define(String name) throws ClassNotFoundException {
    URL file = getResource(name.replace('.', '/') + ".class");
    if (file == null) {
      throw new ClassNotFoundException(name);
    }
    try (InputStream in = file.openStream()) {
      byte[] bytes = in.readAllBytes();
      if (!file.toString().matches(".*(/test-classes/|-tests\\.jar).*")) {
        bytes = withPoints(name, bytes);
      }
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte[] withPoints(String name, byte[] bytes) {
    CodeTransform announce =
        new CodeTransform() {
          @Override
          public void atStart(CodeBuilder code) {
            code.loadConstant(name)
                .invokestatic(FAULTS, "initializing", MethodTypeDesc.of(CD_void, CD_String));
          }

          @Override
          public void accept(CodeBuilder code, CodeElement element) {
            code.with(element);
          }
        };
    byte[] pointed =
        classFile.transformClass(
            classFile.parse(bytes),
            ClassTransform.transformingMethodBodies(FaultyLoader::addPoint));
    return classFile.transformClass(
        classFile.parse(pointed),
        ClassTransform.transformingMethodBodies(
            method -> method.methodName().equalsString(CLASS_INIT_NAME), announce));
  }

  private static void addPoint(CodeBuilder code, CodeElement element) {
    if (element instanceof InvokeInstruction
        || element instanceof InvokeDynamicInstruction
        || element instanceof NewObjectInstruction
        || element instanceof NewPrimitiveArrayInstruction
        || element instanceof NewReferenceArrayInstruction) {
      code.invokestatic(FAULTS, "point", MTD_void);
    }
    code.with(element);
  }
}
