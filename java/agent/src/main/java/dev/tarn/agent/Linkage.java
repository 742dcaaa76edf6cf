package dev.tarn.agent;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;

/**
 * Checks that the adapter fits a copy of Netty and the tarn-core in use. The JVM links lazily, and
 * would find a missing method only in the middle of some request. Initializes no class.
 */
final class Linkage {
  /** Says what does not fit. */
  static final class Mismatch extends RuntimeException {
    private static final long serialVersionUID = 1;

    Mismatch(String message) {
      super(message);
    }
  }

  private final AdapterLoader adapter;
  private final List<String> packages;
  private final Map<String, References> reached = new LinkedHashMap<>();
  private final Set<String> optional = new HashSet<>();
  private final Map<Class<?>, Map<String, Member>> members = new HashMap<>();

  /**
   * @param packages those of Netty's that must be there. An adapter class that names any other is
   *     optional, and is not checked
   */
  Linkage(AdapterLoader adapter, List<String> packages) {
    this.adapter = adapter;
    this.packages = packages;
  }

  /** Checks {@code root} and the adapter's classes that it leads to. */
  void check(String root) throws ClassNotFoundException {
    reach(root);
    try {
      for (Map.Entry<String, References> entry : reached.entrySet()) {
        checkReferences(entry.getValue());
        checkComplete(adapter.loadClass(entry.getKey()));
      }
    } catch (ClassNotFoundException | NoClassDefFoundError e) {
      throw missing("class " + String.valueOf(e.getMessage()).replace('/', '.'));
    }
  }

  private void reach(String name) throws ClassNotFoundException {
    if (reached.containsKey(name) || optional.contains(name)) {
      return;
    }
    References references = new References(adapter.read(name));
    if (!reached.isEmpty() && references.classes.stream().anyMatch(this::isOptionalNetty)) {
      optional.add(name);
      return;
    }
    reached.put(name, references);
    for (String next : references.classes) {
      if (next.startsWith(AdapterLoader.ADAPTER)) {
        reach(next);
      }
    }
  }

  private boolean isOptionalNetty(String name) {
    return name.startsWith(adapter.prefix())
        && packages.stream().noneMatch(needed -> name.startsWith(adapter.prefix() + needed + "."));
  }

  private boolean isChecked(String name) {
    return name.startsWith(adapter.prefix())
        ? !isOptionalNetty(name)
        : name.startsWith("dev.tarn.") && !optional.contains(name);
  }

  private void checkReferences(References references) throws ClassNotFoundException {
    for (String name : references.classes) {
      if (isChecked(name)) {
        Class<?> type = adapter.loadClass(name);
        if (!type.getModule().isExported(type.getPackageName(), adapter.getUnnamedModule())) {
          throw missing("access to " + name);
        }
      }
    }
    for (References.Member wanted : references.members) {
      if (isChecked(wanted.owner())) {
        Class<?> owner = adapter.loadClass(wanted.owner());
        Member found = membersOf(owner).get(wanted.name() + wanted.descriptor());
        if (!wanted.name().equals("<clinit>") && (found == null || !isAccessible(found))) {
          throw missing(wanted.owner() + "." + wanted.name());
        }
      }
    }
  }

  private boolean isAccessible(Member member) {
    return (member.getModifiers() & (Modifier.PUBLIC | Modifier.PROTECTED)) != 0
        || adapter.equals(member.getDeclaringClass().getClassLoader());
  }

  /** A newer Netty may have added an abstract method. */
  private void checkComplete(Class<?> type) {
    if (Modifier.isAbstract(type.getModifiers())) {
      return;
    }
    for (Member member : membersOf(type).values()) {
      if (Modifier.isAbstract(member.getModifiers())) {
        throw new Mismatch("this version of Tarn does not implement " + member);
      }
    }
  }

  /** Declared and inherited, by name and descriptor. */
  private Map<String, Member> membersOf(Class<?> type) {
    Map<String, Member> found = members.get(type);
    if (found != null) {
      return found;
    }
    found = new HashMap<>();
    List<Method> methods = new ArrayList<>();
    for (Class<?> level = type; level != null; level = level.getSuperclass()) {
      methods.addAll(List.of(level.getDeclaredMethods()));
      for (Field field : level.getDeclaredFields()) {
        found.putIfAbsent(field.getName() + Type.getDescriptor(field.getType()), field);
      }
    }
    methods.addAll(List.of(type.getMethods())); // those of interfaces
    methods.addAll(List.of(Object.class.getMethods()));
    for (Method method : methods) {
      found.putIfAbsent(method.getName() + Type.getMethodDescriptor(method), method);
    }
    for (Constructor<?> constructor : type.getDeclaredConstructors()) {
      found.put("<init>" + Type.getConstructorDescriptor(constructor), constructor);
    }
    members.put(type, found);
    return found;
  }

  private static Mismatch missing(String what) {
    return new Mismatch("Tarn needs " + what + ", which this version lacks");
  }
}
