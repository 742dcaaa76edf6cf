package products.probe;

import static java.lang.constant.ConstantDescs.MTD_void;

import dev.tarn.HeapStats;
import dev.tarn.NativeHeap;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.constant.ClassDesc;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.NullMarked;
import org.jspecify.annotations.Nullable;

/**
 * A second agent, which only watches. It prints a line whenever any copy of Netty makes a direct
 * chunk, and the shared heap's figures at exit. Netty's metrics would not do: Tarn's agent rewrites
 * them, and private allocators are out of reach.
 */
@NullMarked
public final class Probe implements ClassFileTransformer, CodeTransform {
  private static final String POOLED = "/buffer/PoolArena$DirectArena";
  private static final String ADAPTIVE = "/buffer/AdaptiveByteBufAllocator$DirectChunkAllocator";
  private static final Set<String> CHUNK_MAKERS =
      Set.of("newChunk", "newUnpooledChunk", "allocate");

  /** Event loops may still be closing their channels when the application ends. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private Probe() {}

  /** The option {@code tarn} says that Tarn's agent is there too. */
  public static void premain(@Nullable String option, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Probe());
    if ("tarn".equals(option)) {
      Runtime.getRuntime().addShutdownHook(new Thread(Probe::reportHeap));
    }
  }

  /** Netty's patched methods call this. It names the allocator that asked. */
  public static void chunk() {
    String allocator =
        StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .filter(frame -> frame.getMethodName().startsWith("newDirectBuffer"))
                        .map(StackWalker.StackFrame::getClassName)
                        .findFirst()
                        .orElse("a buffer that grew"));
    System.out.println("chunk: " + allocator);
  }

  private static void reportHeap() {
    NativeHeap heap = NativeHeap.shared();
    long start = System.nanoTime();
    while (heap.stats().liveBlocks() > 0 && System.nanoTime() - start < PATIENCE.toNanos()) {
      LockSupport.parkNanos(10_000_000);
    }
    heap.validate();
    HeapStats stats = heap.stats();
    System.out.println("bytes served: " + stats.allocatedBytes());
    System.out.println("blocks live: " + stats.liveBlocks());
    System.out.println(heap.describeLiveBlocks());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String name,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] bytes) {
    if (name == null || !(name.endsWith(POOLED) || name.endsWith(ADAPTIVE))) {
      return null;
    }
    byte[] patched =
        ClassFile.of()
            .transformClass(
                ClassFile.of().parse(bytes),
                ClassTransform.transformingMethodBodies(
                    method -> CHUNK_MAKERS.contains(method.methodName().stringValue()), this));
    System.out.println("watched: " + name);
    return patched;
  }

  @Override
  public void atStart(CodeBuilder code) {
    code.invokestatic(ClassDesc.of(Probe.class.getName()), "chunk", MTD_void);
  }

  @Override
  public void accept(CodeBuilder code, CodeElement element) {
    code.with(element);
  }
}
