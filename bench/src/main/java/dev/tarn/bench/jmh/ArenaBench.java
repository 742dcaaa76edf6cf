package dev.tarn.bench.jmh;

import dev.tarn.NativeHeap;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** One operation opens an arena, allocates and writes to its segments, and closes it. */
@State(Scope.Benchmark)
public class ArenaBench {
  private static final NativeHeap HEAP = NativeHeap.shared();

  @Param("tarn")
  public String contender;

  private boolean tarn;

  @Setup
  public void setUp() {
    tarn = contender.equals("tarn");
  }

  @Benchmark
  public void confined(Requests requests, Blackhole sink) {
    try (Arena arena = tarn ? HEAP.confinedArena() : Arena.ofConfined()) {
      use(arena, requests, sink);
    }
  }

  @Benchmark
  public void shared(Requests requests, Blackhole sink) {
    try (Arena arena = tarn ? HEAP.sharedArena() : Arena.ofShared()) {
      use(arena, requests, sink);
    }
  }

  private static void use(Arena arena, Requests requests, Blackhole sink) {
    int size = requests.nextSize();
    for (int i = 0; i < requests.live; i++) {
      MemorySegment segment = arena.allocate(size, 8);
      segment.set(ValueLayout.JAVA_BYTE, 0, (byte) 1);
      sink.consume(segment);
    }
  }
}
