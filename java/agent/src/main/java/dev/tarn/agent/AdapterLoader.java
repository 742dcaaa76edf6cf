package dev.tarn.agent;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/**
 * Defines the adapter for one copy of Netty, under that copy's prefix. Netty's classes come from
 * the copy's loader, and all others from the agent's, so that every adapter sees one tarn-core.
 */
final class AdapterLoader extends ClassLoader {
  static final String ADAPTER = "dev.tarn.netty.";

  private static final String NETTY = "io.netty.";

  static {
    registerAsParallelCapable();
  }

  private final @Nullable ClassLoader netty;
  private final String prefix;

  /** The class {@code Channel}, whose loader may be a child or a sibling of the buffers'. */
  private final AtomicReference<@Nullable Class<?>> channel = new AtomicReference<>();

  AdapterLoader(@Nullable ClassLoader netty, String prefix) {
    super("tarn", AdapterLoader.class.getClassLoader());
    this.netty = netty;
    this.prefix = prefix;
  }

  String prefix() {
    return prefix;
  }

  /** Returns the class {@code Channel}. An adapter can link to only one. */
  Class<?> linkTransport(Class<?> pipeline) throws ClassNotFoundException {
    Class<?> type = Class.forName(prefix + "channel.Channel", false, pipeline.getClassLoader());
    channel.compareAndSet(null, type);
    if (!type.equals(channel.get())) {
      throw new Linkage.Mismatch("it already serves another class loader's netty-transport");
    }
    return type;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (name.startsWith(ADAPTER)) {
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
      }
    }
    if (!name.startsWith(prefix)) {
      return getParent().loadClass(name);
    }
    boolean basic = name.startsWith(prefix + "buffer.") || name.startsWith(prefix + "util.");
    Class<?> transport = basic ? null : channel.get();
    return Class.forName(name, false, transport != null ? transport.getClassLoader() : netty);
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] bytes = read(name);
    return defineClass(name, bytes, 0, bytes.length);
  }

  /** One of the adapter's classes, as it is defined for this copy. */
  byte[] read(String name) throws ClassNotFoundException {
    String path = "/META-INF/tarn/" + name.replace('.', '/') + ".class";
    try (InputStream in = AdapterLoader.class.getResourceAsStream(path)) {
      if (in == null) {
        throw new ClassNotFoundException(name);
      }
      return prefix.equals(NETTY) ? in.readAllBytes() : relocate(in.readAllBytes());
    } catch (IOException e) {
      throw new ClassNotFoundException(name, e);
    }
  }

  private byte[] relocate(byte[] original) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original).accept(new ClassRemapper(writer, new Relocation()), 0);
    return writer.toByteArray();
  }

  /** As shading does, it also renames system properties and classes that are named in strings. */
  private final class Relocation extends Remapper {
    Relocation() {
      super(Opcodes.ASM9);
    }

    @Override
    public String map(String internalName) {
      return rename(internalName.replace('/', '.')).replace('.', '/');
    }

    @Override
    public Object mapValue(Object value) {
      return value instanceof String text ? rename(text) : super.mapValue(value);
    }

    private String rename(String name) {
      return name.startsWith(NETTY) ? prefix + name.substring(NETTY.length()) : name;
    }
  }
}
