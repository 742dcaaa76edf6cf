package dev.tarn;

import static dev.tarn.testing.Proc.MIB;
import static dev.tarn.testing.Threads.await;
import static dev.tarn.testing.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.spi.Memory;
import dev.tarn.testing.Forked;
import dev.tarn.testing.Proc;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.function.IntConsumer;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What Tarn costs the JVM around it. native/test/guest_test.c does the same for the process. */
@Execution(ExecutionMode.CONCURRENT)
class GuestTest {
  static List<Thread> tarnThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(each -> each.getName().startsWith("tarn"))
        .toList();
  }

  @Test
  @SuppressWarnings("ThreadPriorityCheck")
  void oneThreadServesAllHeapsInheritsNothingAndEndsWhenTheyAreIdle() throws Exception {
    Forked.run(
        () -> {
          ManagementFactory.getPlatformMBeanServer(); // or the publisher would wait for one
          List<NativeHeap> heaps =
              Stream.generate(() -> NativeHeap.builder().build()).limit(5).toList();
          assertThat(tarnThreads()).map(Thread::getName).isSubsetOf("tarn-publisher");
          await().until(() -> tarnThreads().isEmpty());
          var group = new ThreadGroup("an application's");
          Thread.ofPlatform()
              .group(group)
              .priority(Thread.MIN_PRIORITY)
              .start(
                  () -> {
                    Thread.currentThread().interrupt();
                    heaps.forEach(heap -> heap.allocate(MIB).close());
                  })
              .join();
          assertThat(tarnThreads()).hasSize(1);
          Thread control = tarnThreads().getFirst();
          assertThat(control.isDaemon()).isTrue();
          assertThat(control.getThreadGroup().getParent()).isNull();
          assertThat(control.getPriority()).isEqualTo(Thread.NORM_PRIORITY);
          assertThat(control.getContextClassLoader()).isNull();
          control.interrupt();
          control.join();
          assertThat(heaps).allMatch(heap -> heap.stats().committedBytes() == 0);
          heaps.getFirst().allocate(8).close();
          assertThat(tarnThreads()).hasSize(1);
        });
  }

  @Test
  void anInterruptedThreadCanBeTheFirstUser() throws Exception {
    Forked.run(
        () -> {
          Thread.currentThread().interrupt();
          NativeHeap.shared().newNode(0, 8).close();
          assertThat(Thread.interrupted()).isTrue();
        });
  }

  @Test
  void itRunsOnJavaBaseAloneAndStillFollowsTheJvmsLimit() throws Exception {
    String output =
        Forked.run(
            () -> {
              assertThat(ModuleLayer.boot().modules()).hasSize(1);
              NativeHeap heap = NativeHeap.shared();
              NodeTest.chain(heap, 3, 8, true).close();
              heap.collect();
              heap.trim();
              try {
                heap.allocate(65 * MIB);
              } catch (HeapExhaustedError _) {
                // It is counted below.
              }
              assertThat(heap.stats().failures()).isOne();
              assertThat(heap.stats().limitBytes()).isEqualTo(64 * MIB);
              assertThat(heap.map().toHtml()).contains("shared");
              while (tarnThreads().stream()
                  .anyMatch(each -> each.getName().endsWith("publisher"))) {
                Thread.sleep(50);
              }
            },
            "--limit-modules=java.base",
            "-XX:MaxDirectMemorySize=64m");
    assertThat(output).doesNotContain("published", "Background work failed");
  }

  /** Loaded anew by each class loader below. It leaves its shared heap open, as applications do. */
  public static final class Application implements LongFunction<AutoCloseable> {
    @Override
    public AutoCloseable apply(long size) {
      NativeHeap shared = NativeHeap.shared();
      if (size == 0) {
        return shared;
      }
      NodeTest.chain(shared, 2, 8, true).close();
      Buffer buffer = shared.allocate(size);
      buffer.setLong(0, size);
      return () -> {
        try (buffer) {
          shared.collect();
          if (buffer.getLong(0) != size || shared.stats().liveBlocks() != 1) {
            throw new AssertionError(shared.describeLiveBlocks());
          }
        }
      };
    }
  }

  static URLClassLoader newLoader() throws IOException {
    var urls = new ArrayList<URL>();
    for (String entry : System.getProperty("java.class.path").split(":", -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  @SuppressWarnings("unchecked")
  static AutoCloseable deploy(ClassLoader loader, long size) throws Exception {
    return ((LongFunction<AutoCloseable>)
            loader.loadClass(Application.class.getName()).getConstructor().newInstance())
        .apply(size);
  }

  private static long copiesOf(String library) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains(library) && line.contains("r-x"))
        .count();
  }

  static void awaitUnloading(List<Reference<ClassLoader>> loaders) {
    await()
        .until(
            () -> {
              System.gc();
              return loaders.stream().allMatch(each -> each.refersTo(null))
                  && copiesOf("liblink") == 0;
            });
  }

  @Test
  void classLoadersShareOneAllocatorAndGoOnceTheyAreIdle() throws Exception {
    Forked.run(
        () -> {
          var loaders = new ArrayList<Reference<ClassLoader>>();
          // This thread runs the allocator's exit hook after both loaders have gone.
          inParallel(
              1,
              _ -> {
                useTwoAtOnce(loaders);
                awaitUnloading(loaders);
              });
          assertThat(tarnThreads()).isEmpty();
        },
        "-XX:SoftRefLRUPolicyMSPerMB=0");
  }

  private static void useTwoAtOnce(List<Reference<ClassLoader>> loaders) throws Exception {
    try (var one = newLoader();
        var two = newLoader();
        AutoCloseable _ = deploy(one, 100);
        AutoCloseable _ = deploy(two, 200)) {
      assertThat(copiesOf("libtarn")).isOne();
      loaders.addAll(List.of(new WeakReference<>(one), new WeakReference<>(two)));
    }
  }

  /** A copy of the allocator for each would run out of static TLS at the 108th. */
  @Test
  void redeploymentsLeaveNoHeapOrLibraryBehind() throws Exception {
    Forked.run(
        () -> {
          int others = ManagementFactory.getPlatformMBeanServer().getMBeanCount();
          long addressSpace = 0;
          for (int round = 0; round < 6; round++) {
            var loaders = new ArrayList<Reference<ClassLoader>>();
            for (int i = 0; i < 20; i++) {
              loaders.add(deployAndDrop());
            }
            awaitUnloading(loaders);
            addressSpace = round == 1 ? Proc.addressSpace() : addressSpace;
          }
          await().until(() -> ManagementFactory.getPlatformMBeanServer().getMBeanCount() == others);
          assertThat(copiesOf("libtarn")).isOne();
          // A heap that stayed open would keep its slot, so the next would get a later one.
          assertThat(Proc.addressSpace() - addressSpace).isLessThan(512 * MIB);
          assertThat(NativeHeap.isAvailable()).isTrue();
          assertThat(dev.tarn.internal.ffi.CHeap.open(MIB).id() % 65_536).isLessThan(2 * 20);
        },
        "-XX:SoftRefLRUPolicyMSPerMB=0",
        "-XX:TieredStopAtLevel=1");
  }

  private static Reference<ClassLoader> deployAndDrop() throws Exception {
    try (var loader = newLoader()) {
      deploy(loader, 0).close();
      return new WeakReference<>(loader);
    }
  }

  static volatile long sink;

  /** Each loop would run for hours. If it had no safepoint poll, nothing else would run again. */
  @Test
  void noLoopOverTarnsCallsHoldsUpASafepoint() throws Exception {
    Forked.run(
        () -> {
          RawAllocator raw = NativeHeap.shared().raw();
          long block = raw.allocateZeroed(1024 * MIB, 1);
          List<IntConsumer> loops =
              List.of(
                  count -> {
                    for (int i = 0; i < count; i++) {
                      raw.free(raw.allocateZeroed(30_000, 1));
                    }
                  },
                  count -> {
                    for (int i = 0; i < count; i++) {
                      Memory.zero(block, 30_000);
                    }
                  },
                  count -> {
                    for (int i = 0; i < count; i++) {
                      sink = Memory.find(block, 30_000, (byte) 1);
                    }
                  },
                  count -> {
                    for (int i = 0; i < count; i++) {
                      Memory.copy(block, block + MIB, MIB);
                    }
                  });
          for (IntConsumer loop : loops) {
            var compiled = new CountDownLatch(1);
            Thread.ofPlatform()
                .daemon()
                .start(
                    () -> {
                      for (int i = 0; i < 6000; i++) {
                        loop.accept(2);
                      }
                      compiled.countDown();
                      loop.accept(Integer.MAX_VALUE);
                    });
            compiled.await();
            for (int i = 0; i < 20; i++) {
              System.gc();
            }
          }
        },
        "-Xbatch",
        "-XX:-TieredCompilation",
        "-XX:CompileThreshold=2000",
        "-XX:-UseCountedLoopSafepoints");
  }
}
