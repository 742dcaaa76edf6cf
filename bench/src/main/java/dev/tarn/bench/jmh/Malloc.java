package dev.tarn.bench.jmh;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * glibc's allocator or mimalloc, behind critical downcalls. The choice is a system property, since
 * only a constant handle is compiled to a plain call.
 */
final class Malloc {
  static final MethodHandle MALLOC = link("malloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
  static final MethodHandle CALLOC =
      link("calloc", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  static final MethodHandle FREE = link("free", FunctionDescriptor.ofVoid(JAVA_LONG));

  private Malloc() {}

  private static MethodHandle link(String name, FunctionDescriptor type) {
    Linker linker = Linker.nativeLinker();
    MemorySegment function =
        "mimalloc".equals(System.getProperty("tarn.bench.contender"))
            ? SymbolLookup.libraryLookup(System.getProperty("tarn.bench.mimalloc"), Arena.global())
                .findOrThrow("mi_" + name)
            : linker.defaultLookup().findOrThrow(name);
    return linker.downcallHandle(function, type, Linker.Option.critical(false));
  }
}
