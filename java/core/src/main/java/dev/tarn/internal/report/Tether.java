package dev.tarn.internal.report;

import static java.lang.invoke.MethodHandleProxies.asInterfaceInstance;
import static java.lang.invoke.MethodHandles.arrayElementGetter;
import static java.lang.invoke.MethodHandles.catchException;
import static java.lang.invoke.MethodHandles.collectArguments;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.dropReturn;
import static java.lang.invoke.MethodHandles.empty;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.filterReturnValue;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.publicLookup;
import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * Lets the JDK's registries call Tarn's objects without keeping them. Any object of one of Tarn's
 * classes, a lambda too, would pin their class loader, so what this hands out is made of the JDK's
 * own classes and method handles, and reaches Tarn only by a weak reference.
 *
 * <pre>
 * registry ── proxy ┄┄ weakly ┄┄ target ── tether ── its owner
 * </pre>
 *
 * A registration ends when the tether is cut, or else once it has been garbage-collected.
 */
public final class Tether {
  private final List<InvocationHandler> targets = new CopyOnWriteArrayList<>();
  private final List<Runnable> removals = new CopyOnWriteArrayList<>();

  /** Its cleanups run on the JDK's common cleaner. A Cleaner of our own would have a thread. */
  private final Arena lifetime = Arena.ofAuto();

  /** Returns a stand-in for {@code target}. The type must be one of the JDK's interfaces. */
  @SuppressWarnings("ReferenceEquality") // it is the proxy's equals
  public <T> T proxy(Class<T> type, T target) throws ReflectiveOperationException {
    InvocationHandler strong =
        (proxy, method, arguments) -> {
          try {
            return method.getName().equals("equals")
                ? proxy == arguments[0]
                : method.invoke(target, arguments);
          } catch (InvocationTargetException e) {
            throw Objects.requireNonNullElse(e.getCause(), e);
          }
        };
    targets.add(strong);
    return type.cast(
        Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, weakly(strong)));
  }

  /** Has each call go to {@code requireNonNullElse(weak.get(), gone())}. */
  private static InvocationHandler weakly(InvocationHandler strong)
      throws ReflectiveOperationException {
    MethodHandle get = handle(WeakReference.class, "get").bindTo(new WeakReference<>(strong));
    MethodHandle orElse = handle(Objects.class, "requireNonNullElse", Object.class, Object.class);
    MethodHandle current =
        filterReturnValue(get, insertArguments(orElse, 1, gone()))
            .asType(methodType(InvocationHandler.class));
    MethodHandle invoke =
        handle(InvocationHandler.class, "invoke", Object.class, Method.class, Object[].class);
    return asInterfaceInstance(InvocationHandler.class, collectArguments(invoke, 0, current));
  }

  /**
   * Answers between a target's collection and its removal. It does nothing but what {@code equals}
   * needs, since a list finds the proxy by that: {@code new
   * WeakReference(proxy).refersTo(arguments[0])}, or null with no arguments.
   */
  private static InvocationHandler gone() throws ReflectiveOperationException {
    MethodHandle refer =
        publicLookup().findConstructor(WeakReference.class, methodType(void.class, Object.class));
    MethodHandle refersTo =
        handle(WeakReference.class, "refersTo", Object.class)
            .asType(methodType(Object.class, WeakReference.class, Object.class));
    MethodHandle first = insertArguments(arrayElementGetter(Object[].class), 1, 0);
    MethodHandle same = dropArguments(filterArguments(refersTo, 0, refer, first), 1, Method.class);
    return asInterfaceInstance(InvocationHandler.class, quietly(same));
  }

  /**
   * Has a public method of the JDK's called once, when the tether is cut or gone.
   *
   * @param arguments the receiver first, if it has one; each a proxy or of the JDK's own
   */
  @SuppressWarnings("unchecked")
  public void removeBy(Method method, Object... arguments) throws ReflectiveOperationException {
    MethodHandle call = insertArguments(publicLookup().unreflect(method), 0, arguments);
    Runnable once =
        new FutureTask<>(asInterfaceInstance(Runnable.class, quietly(dropReturn(call))), true);
    removals.add(once);
    MethodHandle cleanup =
        dropArguments(handle(Runnable.class, "run").bindTo(once), 0, Object.class);
    MemorySegment.NULL.reinterpret(lifetime, asInterfaceInstance(Consumer.class, cleanup));
  }

  /** Ends every registration made so far. Any thread may call it, and more than once. */
  public void cut() {
    removals.forEach(Runnable::run);
  }

  /** An exception that a task kept would pin the classes in its stack trace. */
  private static MethodHandle quietly(MethodHandle call) {
    return catchException(
        call, Exception.class, empty(methodType(call.type().returnType(), Exception.class)));
  }

  private static MethodHandle handle(Class<?> owner, String name, Class<?>... parameters)
      throws ReflectiveOperationException {
    return publicLookup().unreflect(owner.getMethod(name, parameters));
  }
}
