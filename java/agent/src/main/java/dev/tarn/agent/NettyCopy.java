package dev.tarn.agent;

import dev.tarn.setup.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * One Netty, and what the agent has made of it.
 *
 * <p>Its methods run inside Netty's class initializers, on any thread. They hold no lock while they
 * initialize a class, so threads may race through the same steps, each of which can be repeated.
 */
final class NettyCopy {
  private static final String ALLOCATOR = "dev.tarn.netty.TarnByteBufAllocator";
  private static final String GUARD = "dev.tarn.netty.OverloadGuard";

  /** Every block is aligned to this many bytes. */
  private static final int ALIGNMENT = 16;

  /** Kept by Netty's own classes, so that a copy is unloaded with its class loader. */
  private static final ClassValue<NettyCopy> COPIES =
      new ClassValue<>() {
        @Override
        protected NettyCopy computeValue(Class<?> type) {
          String name = type.getPackageName();
          String prefix = name.substring(0, name.lastIndexOf('.') + 1);
          try {
            Class<?> byteBuf =
                Class.forName(prefix + "buffer.ByteBuf", false, type.getClassLoader());
            return byteBuf.equals(type) ? new NettyCopy(byteBuf, prefix) : get(byteBuf);
          } catch (ClassNotFoundException e) {
            throw new IllegalStateException("it is not of Netty 4.1 or 4.2", e);
          }
        }
      };

  private final Class<?> byteBuf;

  /** Such as {@code io.netty.}, with the dot. */
  private final String prefix;

  private final AdapterLoader adapter;
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  /** The adapter's {@code behind}, once this copy is taken over. */
  private volatile @Nullable Method behind;

  private volatile boolean refused;

  /** The guard's {@code watch}, for each pipeline class. */
  private final ClassValue<Optional<Method>> guards =
      new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> pipeline) {
          return findGuard(pipeline);
        }
      };

  private NettyCopy(Class<?> byteBuf, String prefix) {
    this.byteBuf = byteBuf;
    this.prefix = prefix;
    adapter = new AdapterLoader(byteBuf.getClassLoader(), prefix);
  }

  /** The copy that a class of its buffer or channel package belongs to. */
  static NettyCopy of(Class<?> type) {
    return COPIES.get(type);
  }

  /**
   * Returns the Tarn allocator to put behind {@code face}, or null to leave it alone.
   *
   * @param face still under construction, so nothing may be asked of it
   * @param arenas its number of direct arenas, if it has such a setting; so for the alignment
   */
  @Nullable Object takeOver(
      Class<?> patched, Object face, @Nullable Integer arenas, @Nullable Integer alignment) {
    if (refused) {
      return null;
    }
    try {
      String whyOff = Platform.whyOff();
      if (whyOff != null) {
        sayOnce("left " + this + " alone: " + whyOff);
        return null;
      }
      String objection = objection(patched, face.getClass(), arenas, alignment);
      if (objection != null) {
        sayOnce("left a " + face.getClass().getName() + " alone: " + objection);
        return null;
      }
      Method known = behind;
      return known != null ? known.invoke(null, face) : takeOverFirst(face);
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      refused = true;
      sayOnce("warning: left " + this + " alone: " + explain(e));
      return null;
    }
  }

  private static @Nullable String objection(
      Class<?> patched, Class<?> actual, @Nullable Integer arenas, @Nullable Integer alignment) {
    if (arenas != null && arenas <= 0) {
      return "it has no direct arenas, so its direct buffers are unpooled";
    }
    if (alignment != null && alignment > ALIGNMENT) {
      return "it aligns buffers to " + alignment + " bytes, and Tarn to " + ALIGNMENT;
    }
    for (Class<?> type = actual; !patched.equals(type); type = type.getSuperclass()) {
      if (type.getPackageName().equals(patched.getPackageName())) {
        return "a subclass inside Netty's package may depend on Netty's own buffer classes";
      }
    }
    return null;
  }

  private Object takeOverFirst(Object face) throws ReflectiveOperationException {
    new Linkage(adapter, List.of("buffer", "util")).check(ALLOCATOR);
    Class<?> faceType = adapter.loadClass(prefix + "buffer.ByteBufAllocator");
    Method factory = adapter.loadClass(ALLOCATOR).getMethod("behind", faceType);
    String limit = Limit.apply(prefix + "maxDirectMemory");
    Object allocator = factory.invoke(null, face);
    behind = factory;
    sayOnce("took over the pooled direct buffers of " + this + "; " + limit);
    return allocator;
  }

  /** Puts a channel that has become active under the overload guard. */
  void watch(Class<?> pipeline, Object channel) {
    try {
      // The setting is read each time, since the Spring starter sets it after premain.
      boolean wanted = behind != null && Platform.guardIsOn();
      Method watch = wanted ? guards.get(pipeline).orElse(null) : null;
      if (watch != null) {
        watch.invoke(null, channel);
      }
    } catch (ReflectiveOperationException | IllegalArgumentException e) {
      String type = channel.getClass().getName();
      if (said.add(type)) {
        Console.warn("the overload guard could not watch a " + type + ": " + explain(e));
      }
    }
  }

  private Optional<Method> findGuard(Class<?> pipeline) {
    try {
      Class<?> channel = adapter.linkTransport(pipeline);
      new Linkage(adapter, List.of("buffer", "util", "channel")).check(GUARD);
      return Optional.of(adapter.loadClass(GUARD).getMethod("watch", channel));
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      sayOnce("warning: the overload guard is off for " + this + ": " + explain(e));
      return Optional.empty();
    }
  }

  private void sayOnce(String line) {
    if (said.add(line)) {
      Console.say(line);
    }
  }

  private static String explain(Throwable failure) {
    boolean wrapper =
        failure instanceof InvocationTargetException
            || failure instanceof ExceptionInInitializerError;
    Throwable cause = failure.getCause();
    if (wrapper && cause != null) {
      return explain(cause);
    }
    return failure instanceof Linkage.Mismatch ? "" + failure.getMessage() : failure.toString();
  }

  @Override
  public String toString() {
    return "Netty " + version() + "(" + prefix.substring(0, prefix.length() - 1) + ")";
  }

  /** From the jar that holds this copy: Netty's own {@code Version} may find another copy's. */
  private String version() {
    String path = byteBuf.getName().replace('.', '/') + ".class";
    URL location = byteBuf.getResource("/" + path);
    if (location == null) {
      return "";
    }
    for (String name : List.of(prefix, "io.netty.")) {
      String file = "META-INF/" + name + "versions.properties";
      Properties versions = new Properties();
      try (InputStream in =
          new URL(location, location.toString().replace(path, file)).openStream()) {
        versions.load(in);
      } catch (IOException absent) {
        continue;
      }
      // A shaded jar keeps the file of just one of Netty's modules.
      for (String key : versions.stringPropertyNames()) {
        if (key.startsWith("netty-") && key.endsWith(".version") && !key.contains("tcnative")) {
          return versions.getProperty("netty-buffer.version", versions.getProperty(key)) + " ";
        }
      }
    }
    return "";
  }
}
