package dev.tarn.internal.ffi;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.util.Arrays;

/**
 * The JDK takes some milliseconds to make the code for each shape of downcall, and caches it. This
 * has it make the shapes of tarn.h on a second thread, while the first still loads the library.
 */
public final class HeadStart implements Runnable {
  @Override
  public void run() {
    try {
      for (int count : new int[] {1, 5, 3, 2, 0}) {
        MemoryLayout[] arguments = new MemoryLayout[count];
        Arrays.fill(arguments, JAVA_LONG);
        Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, arguments));
      }
      NativeStats.none().liveBlocks();
    } catch (RuntimeException | Error _) {
      // The first thread comes to the same calls, and reports what fails.
    }
  }
}
