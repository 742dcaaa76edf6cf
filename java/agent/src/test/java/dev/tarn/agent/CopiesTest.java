package dev.tarn.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.objectweb.asm.Opcodes.ACC_ABSTRACT;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ASM9;

import dev.tarn.NativeHeap;
import io.netty.buffer.ByteBuf;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.commons.Remapper;
import org.slf4j.Logger;

/** Netty in the places where applications keep it. */
class CopiesTest {
  private static List<String> asm() {
    return List.of(Jvm.home(ClassVisitor.class), Jvm.home(Remapper.class));
  }

  private static long liveBlocks() {
    return NativeHeap.shared().stats().liveBlocks();
  }

  @Test
  void isolatedAndShadedCopiesThatStartAtOnceShareOneHeap() throws Exception {
    List<String> older = Jvm.netty("4.1");
    List<String> newer = Jvm.netty("4.2");
    List<String> said =
        Jvm.run(
            asm(),
            List.of("-Dorg.acme.io.netty.maxDirectMemory=67108864"),
            () -> {
              var starts = new ArrayList<Callable<AutoCloseable>>();
              for (Isolated copy :
                  List.of(
                      new Isolated(older),
                      new Isolated(older).shaded("shaded."),
                      new Isolated(newer).shaded("org.acme."))) {
                starts.addAll(List.of(copy::allocate, copy::allocate));
              }
              try (var threads = Executors.newCachedThreadPool()) {
                List<Future<AutoCloseable>> buffers = threads.invokeAll(starts);
                assertThat(liveBlocks()).isEqualTo(6);
                for (Future<AutoCloseable> buffer : buffers) {
                  buffer.get().close();
                }
              }
              assertThat(liveBlocks()).isZero();
              assertThat(NativeHeap.shared().stats().limitBytes()).isEqualTo(64 << 20);
            });
    assertThat(said).hasSize(3).allMatch(line -> line.startsWith("tarn: took over"));
    assertThat(String.join("\n", said))
        .contains("(io.netty)", "(shaded.io.netty)")
        .contains("(org.acme.io.netty); limit 64 MiB, from -Dorg.acme.io.netty.maxDirectMemory");
  }

  @Test
  void aChildFirstLoaderWithItsOwnTarnCoreSeesTheSameHeap() throws Exception {
    var jars = new ArrayList<>(Jvm.netty("4.2"));
    jars.addAll(List.of(Jvm.home(NativeHeap.class), Jvm.home(Logger.class)));
    Jvm.run(
        asm(),
        List.of(),
        () -> {
          var webapp = new Isolated(jars, ClassLoader.getSystemClassLoader());
          Class<?> own = webapp.loadClass(NativeHeap.class.getName());
          assertThat(own).isNotEqualTo(NativeHeap.class);
          try (var _ = webapp.allocate()) {
            Object stats = own.getMethod("stats").invoke(own.getMethod("shared").invoke(null));
            assertThat(stats.getClass().getMethod("liveBlocks").invoke(stats)).isEqualTo(1L);
          }
        });
  }

  @Test
  void aCopyIsUnloadedWithItsLoader() throws Exception {
    List<String> netty = Jvm.netty("4.2");
    Jvm.run(
        asm(),
        // Netty's own Flight Recorder events would keep it loaded, with or without the agent.
        List.of("-XX:SoftRefLRUPolicyMSPerMB=0", "-Dio.netty.jfr.enabled=false"),
        () -> {
          WeakReference<?> loader;
          // Netty's thread locals hold its classes for as long as their thread lives.
          try (var thread = Executors.newSingleThreadExecutor()) {
            loader = thread.submit(() -> useOnce(new Isolated(netty))).get();
          }
          for (int i = 0; i < 300 && !loader.refersTo(null); i++) {
            System.gc();
            Thread.sleep(100);
          }
          assertThat(loader.get()).isNull();
        });
  }

  private static WeakReference<?> useOnce(Isolated copy) throws Exception {
    try (var _ = copy.allocate()) {
      assertThat(liveBlocks()).isOne();
    }
    return new WeakReference<>(copy);
  }

  @Test
  void nettyOnTheModulePathIsTakenOverAndGuarded() throws Exception {
    Jvm.run(
        asm(),
        List.of("-p", Jvm.path(Jvm.netty("4.2")), "--add-modules=io.netty.transport"),
        () -> {
          assertThat(ByteBuf.class.getModule().getName()).isEqualTo("io.netty.buffer");
          try (var _ = new Application.Allocate().call()) {
            assertThat(liveBlocks()).isOne();
          }
          assertThat(new Application.Connect().call()).isTrue();
        });
  }

  @Test
  void theGuardReachesAShadedTransportInALoaderOfItsOwn() throws Exception {
    List<String> netty = Jvm.netty("4.1");
    List<String> buffers = netty.stream().filter(jar -> !jar.contains("netty-transport")).toList();
    List<String> transport = netty.stream().filter(jar -> jar.contains("netty-transport")).toList();
    List<String> said =
        Jvm.run(
            asm(),
            List.of(),
            () -> {
              Isolated parent = new Isolated(buffers).shaded("shaded.");
              assertThat(new Isolated(transport, parent).shaded("shaded.").isGuarded()).isTrue();
              assertThat(new Isolated(transport, parent).shaded("shaded.").isGuarded()).isFalse();
              assertThat(liveBlocks()).isZero();
            });
    assertThat(said).hasSize(2).last().asString().contains("guard is off", "another class loader");
  }

  @Test
  void theGuardCanBeTurnedOff() throws Exception {
    Jvm.run(
        Stream.concat(asm().stream(), Jvm.netty("4.2").stream()).toList(),
        List.of(Jvm.AGENT + "=guard=false"),
        () -> {
          assertThat(new Application.Connect().call()).isFalse();
          assertThat(NativeHeap.shared().stats().allocatedBytes()).isPositive();
        });
  }

  @Test
  void aNettyThatDoesNotFitIsLeftAloneWithAWarning() throws Exception {
    List<String> ancient = Jvm.netty("4.0");
    List<String> current = Jvm.netty("4.2");
    List<String> said =
        Jvm.run(
            asm(),
            List.of(),
            () -> {
              for (Isolated copy :
                  List.of(
                      new Isolated(ancient),
                      new Isolated(current).altered(next -> new Changed(next, false)),
                      new Isolated(current).altered(next -> new Changed(next, true)))) {
                try (var _ = copy.allocate()) {
                  assertThat(liveBlocks()).isZero();
                }
              }
            });
    assertThat(said).hasSize(3).allMatch(line -> line.startsWith("tarn: warning: left Netty 4."));
    assertThat(said.get(0)).contains("4.0.56", "which this version lacks");
    assertThat(said.get(1)).contains("does not implement", "ByteBuf.novel()");
    assertThat(said.get(2)).contains("Tarn needs", ".compositeDirectBuffer");
  }

  /** A Netty of the future, which has gained an abstract method or lost one that Tarn calls. */
  private static final class Changed extends ClassVisitor {
    private final boolean loses;

    Changed(ClassVisitor next, boolean loses) {
      super(ASM9, next);
      this.loses = loses;
    }

    @Override
    public void visit(
        int version, int access, String name, String signature, String base, String[] interfaces) {
      super.visit(version, access, name, signature, base, interfaces);
      if (!loses && name.equals("io/netty/buffer/ByteBuf")) {
        super.visitMethod(ACC_PUBLIC | ACC_ABSTRACT, "novel", "()V", null, null).visitEnd();
      }
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      return loses && name.equals("compositeDirectBuffer")
          ? null
          : super.visitMethod(access, name, descriptor, signature, exceptions);
    }
  }
}
