package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static java.lang.management.ManagementFactory.getPlatformMBeanServer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.internal.report.Tether;
import dev.tarn.testing.Forked;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.LogManager;
import java.util.stream.Stream;
import javax.management.JMX;
import javax.management.MBeanServerFactory;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.CONCURRENT)
class ExposureTest {
  private static ObjectName beanName(String name) throws MalformedObjectNameException {
    return new ObjectName("dev.tarn:type=Heap,name=" + name);
  }

  private static boolean isPublished(String name) throws MalformedObjectNameException {
    return getPlatformMBeanServer().isRegistered(beanName(name));
  }

  private static NativeHeapMXBean awaitBean(String name) throws MalformedObjectNameException {
    await().until(() -> isPublished(name));
    return JMX.newMXBeanProxy(getPlatformMBeanServer(), beanName(name), NativeHeapMXBean.class);
  }

  @Test
  void anOpenHeapHasAnMBeanAndIsABufferPool() throws Exception {
    Forked.run(
        () -> {
          NativeHeap heap = NativeHeap.builder().name("io").limit(100 * MIB).build();
          List<Buffer> held = Stream.generate(() -> heap.allocate(MIB)).limit(60).toList();
          NativeHeapMXBean bean = awaitBean("io");
          assertThat(bean.getLiveBytes()).isEqualTo(60 * MIB);
          assertThat(bean.getLimitBytes()).isEqualTo(100 * MIB);
          assertThat(bean.getPressure()).isEqualTo(Pressure.MODERATE);
          assertThat(List.of(bean.profile(), bean.foldedProfile(), bean.map()))
              .allMatch(text -> text.contains("ExposureTest"));

          await().until(() -> pools().size() == 1);
          BufferPoolMXBean pool = pools().getFirst();
          assertThat(pool.getName()).isEqualTo("tarn-io");
          assertThat(pool.getCount()).isEqualTo(60);
          assertThat(pool.getTotalCapacity()).isEqualTo(60 * MIB);
          assertThat(pool.getMemoryUsed()).isEqualTo(bean.getCommittedBytes());

          held.forEach(Buffer::close);
          assertThat(bean.trim()).isGreaterThanOrEqualTo(60 * MIB);
          heap.close();
          assertThat(isPublished("io")).isFalse();
          assertThat(pools()).isEmpty();
        });
  }

  /** As JConsole finds them. */
  private static List<BufferPoolMXBean> pools() throws Exception {
    return ManagementFactory.getPlatformMXBeans(getPlatformMBeanServer(), BufferPoolMXBean.class)
        .stream()
        .filter(each -> each.getName().startsWith("tarn-"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "*", "a,type=b:\"c\"\n\\?"})
  void anyNameStaysText(String name) throws Exception {
    try (NativeHeap _ = NativeHeap.builder().name(name).build()) {
      assertThat(awaitBean(ObjectName.quote(name)).getName()).isEqualTo(name);
    }
  }

  @Test
  void heapsMayShareAName() throws Exception {
    try (NativeHeap _ = NativeHeap.builder().name("twin").limit(MIB).build()) {
      NativeHeapMXBean first = awaitBean("twin");
      try (NativeHeap _ = NativeHeap.builder().name("twin").limit(2 * MIB).build()) {
        assertThat(awaitBean("twin#2").getLimitBytes()).isEqualTo(2 * MIB);
      }
      assertThat(first.getLimitBytes()).isEqualTo(MIB);
    }
  }

  @Test
  void aCopyThatJoinsTheAgentsHeapIsNoSecondBufferPool() throws Exception {
    Forked.run(
        () -> {
          NativeHeap.shared();
          NativeHeapMXBean agents = awaitBean("shared");
          try (var loader = GuestTest.newLoader();
              Buffer _ = NativeHeap.shared().allocate(MIB);
              AutoCloseable _ = GuestTest.deploy(loader, 0)) {
            assertThat(awaitBean("shared#2").getLiveBytes())
                .isEqualTo(agents.getLiveBytes())
                .isEqualTo(MIB);
            await()
                .until(
                    () ->
                        GuestTest.tarnThreads().stream()
                            .noneMatch(each -> each.getName().equals("tarn-publisher")));
            assertThat(pools()).hasSize(1);
          }
        },
        "-Dtarn.agent=true");
  }

  public static final class OwnLogManager extends LogManager {
    public OwnLogManager() {}
  }

  @Test
  void anApplicationHasTimeToChooseItsLogManagerAndThenTarnMakesTheServer() throws Exception {
    Forked.run(
        () -> {
          NativeHeap.shared().allocate(8).close();
          Thread.sleep(2000); // several of the publisher's rounds
          assertThat(MBeanServerFactory.findMBeanServer(null)).isEmpty();
          System.setProperty("java.util.logging.manager", OwnLogManager.class.getName());
          assertThat(LogManager.getLogManager()).isInstanceOf(OwnLogManager.class);

          await().until(() -> GuestTest.tarnThreads().isEmpty());
          assertThat(isPublished("shared")).isTrue();
        });
  }

  @Test
  void aRecordingThatStartsLaterGetsTheFiguresAndTheTopHolders() throws Exception {
    Forked.run(
        () -> {
          NativeHeap heap = NativeHeap.builder().name("periodic").build();
          List<Buffer> held = Stream.generate(() -> heap.allocate(MIB)).limit(64).toList();
          awaitBean("periodic");
          assertThat(FlightRecorder.isInitialized()).isFalse();
          var latest = new ConcurrentHashMap<String, RecordedEvent>();
          try (var stream = new RecordingStream()) {
            stream.setReuse(false);
            stream.onEvent(event -> latest.put(event.getEventType().getName(), event));
            stream.startAsync();
            await()
                .until(
                    () ->
                        latest.containsKey("dev.tarn.HeapHolder")
                            && latest.containsKey("dev.tarn.HeapFigures"));
          }
          assertThat(latest.get("dev.tarn.HeapFigures").getLong("live")).isEqualTo(64 * MIB);
          RecordedEvent holder = latest.get("dev.tarn.HeapHolder");
          assertThat(holder.getString("heap")).isEqualTo("periodic");
          assertThat(holder.getString("holder")).contains("ExposureTest");
          assertThat(holder.getLong("live")).isBetween(32 * MIB, 96 * MIB);
          held.forEach(Buffer::close);
        });
  }

  @Test
  void neitherJmxNorARunningRecordingPinsAClassLoader() throws Exception {
    String output =
        Forked.run(
            () -> {
              try (var recording = new Recording()) {
                recording.start();
                GuestTest.awaitUnloading(List.of(deployAndUse()));
                await().until(() -> !isPublished("shared") && pools().isEmpty());
              }
            },
            "-XX:SoftRefLRUPolicyMSPerMB=0");
    assertThat(output).isEmpty();
  }

  private static Reference<ClassLoader> deployAndUse() throws Exception {
    try (var loader = GuestTest.newLoader()) {
      GuestTest.deploy(loader, 0).close();
      assertThat(awaitBean("shared").profile()).contains("shared");
      await().until(() -> pools().size() == 1);
      return new WeakReference<>(loader);
    }
  }

  /** Flight Recorder keeps its listeners in such a list. */
  @Test
  void aProxyLeavesAListOnceItsTetherIsGone() throws Exception {
    List<Object> registry = new CopyOnWriteArrayList<>(List.of("another's"));
    Runnable proxy = registerAndDrop(registry);
    await()
        .until(
            () -> {
              System.gc();
              return registry.size() == 1;
            });
    proxy.run();
    assertThat(registry).containsExactly("another's");
  }

  private static Runnable registerAndDrop(List<Object> registry) throws Exception {
    Tether tether = new Tether();
    Runnable proxy = tether.proxy(Runnable.class, registry::clear);
    registry.add(proxy);
    tether.removeBy(List.class.getMethod("remove", Object.class), registry, proxy);
    return proxy;
  }
}
