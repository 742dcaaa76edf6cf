package dev.tarn.agent;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** A loader of some jars and the {@link Application}, which can shade and alter its classes. */
final class Isolated extends URLClassLoader {
  private String prefix = "";
  private UnaryOperator<ClassVisitor> change = UnaryOperator.identity();

  /** It cannot see the class path, nor so the agent. */
  Isolated(List<String> jars) throws IOException {
    this(jars, getPlatformClassLoader());
  }

  Isolated(List<String> jars, ClassLoader parent) throws IOException {
    super(new URL[0], parent);
    for (String jar : jars) {
      addURL(Path.of(jar).toUri().toURL());
    }
    addURL(Path.of(Jvm.home(Application.class)).toUri().toURL());
  }

  /** Puts a prefix such as {@code shaded.} before Netty's packages and properties. */
  Isolated shaded(String prefix) {
    this.prefix = prefix;
    return this;
  }

  Isolated altered(UnaryOperator<ClassVisitor> change) {
    this.change = change;
    return this;
  }

  AutoCloseable allocate() throws Exception {
    return (AutoCloseable) call("Allocate");
  }

  boolean isGuarded() throws Exception {
    return (Boolean) call("Connect");
  }

  private Object call(String name) throws Exception {
    Class<?> type = loadClass(Application.class.getName() + "$" + name);
    return ((Callable<?>) type.getConstructor().newInstance()).call();
  }

  /** Child first, as in a servlet container. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      String original = name.startsWith(prefix) ? name.substring(prefix.length()) : name;
      URL own = findResource(original.replace('.', '/') + ".class");
      return own == null ? super.loadClass(name, resolve) : define(name, own);
    }
  }

  private Class<?> define(String name, URL source) throws ClassNotFoundException {
    Remapper shading =
        new Remapper(Opcodes.ASM9) {
          @Override
          public String map(String type) {
            return type.startsWith("io/netty/") ? prefix.replace('.', '/') + type : type;
          }

          @Override
          public Object mapValue(Object value) {
            return value instanceof String text && text.startsWith("io.netty.")
                ? prefix + text
                : super.mapValue(value);
          }
        };
    try (InputStream in = source.openStream()) {
      ClassWriter writer = new ClassWriter(0);
      new ClassReader(in).accept(change.apply(new ClassRemapper(writer, shading)), 0);
      byte[] bytes = writer.toByteArray();
      return defineClass(name, bytes, 0, bytes.length);
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }
}
