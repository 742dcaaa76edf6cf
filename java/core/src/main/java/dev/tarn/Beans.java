package dev.tarn;

import dev.tarn.internal.report.Tether;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import javax.management.DynamicMBean;
import javax.management.InstanceAlreadyExistsException;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import javax.management.StandardMBean;

/** Registers a heap with JMX. Nothing loads this class without {@code java.management}. */
final class Beans {
  private Beans() {}

  /** Whether something has made the platform's server. Asking does not make it. */
  static boolean serverExists() throws MalformedObjectNameException {
    ObjectName runtime = new ObjectName(ManagementFactory.RUNTIME_MXBEAN_NAME);
    return MBeanServerFactory.findMBeanServer(null).stream()
        .anyMatch(server -> server.isRegistered(runtime));
  }

  /** Heaps that share a name, in any class loader, are told apart as "io", "io#2" and so on. */
  static void register(NativeHeap heap, Tether tether)
      throws JMException, ReflectiveOperationException {
    DynamicMBean bean =
        tether.proxy(
            DynamicMBean.class,
            new StandardMBean(new HeapBean(heap), NativeHeapMXBean.class, true));
    for (int number = 1; ; number++) {
      String name = number == 1 ? heap.name() : heap.name() + "#" + number;
      if (add(bean, objectName("dev.tarn:type=Heap", name), tether)) {
        String poolName = "tarn-" + name;
        Pool pool = new Pool(heap, poolName, objectName("java.nio:type=BufferPool", poolName));
        if (!heap.joined) { // or its bytes would count twice
          // Tools refuse a pool that is not an instance of this interface.
          add(tether.proxy(BufferPoolMXBean.class, pool), pool.getObjectName(), tether);
        }
        return;
      }
    }
  }

  /** Returns false if the name is taken. */
  private static boolean add(Object bean, ObjectName name, Tether tether)
      throws JMException, ReflectiveOperationException {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    try {
      server.registerMBean(bean, name);
    } catch (InstanceAlreadyExistsException _) {
      return false;
    }
    tether.removeBy(MBeanServer.class.getMethod("unregisterMBean", ObjectName.class), server, name);
    return true;
  }

  private static ObjectName objectName(String prefix, String name)
      throws MalformedObjectNameException {
    boolean plain = name.matches("[\\w.#-]+");
    return new ObjectName(prefix + ",name=" + (plain ? name : ObjectName.quote(name)));
  }

  private record Pool(NativeHeap heap, String getName, ObjectName getObjectName)
      implements BufferPoolMXBean {
    @Override
    public long getCount() {
      return heap.stats().liveBlocks();
    }

    @Override
    public long getTotalCapacity() {
      return heap.stats().liveBytes();
    }

    @Override
    public long getMemoryUsed() {
      return heap.stats().committedBytes();
    }
  }
}
