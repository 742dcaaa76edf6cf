package dev.tarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Forked;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.CONCURRENT)
class LoadingTest {
  @ParameterizedTest
  @CsvSource({
    "-Dos.name=Plan9, no native library for plan9-",
    "-Dtarn.native.dir=/no/such/place, -Dtarn.native.dir=DIR",
    "--illegal-native-access=deny, --enable-native-access=ALL-UNNAMED"
  })
  void aLibraryThatCannotLoadSaysWhatToDo(String flag, String advice) throws Exception {
    Forked.run(
        () -> {
          assertThat(NativeHeap.isAvailable()).isFalse();
          assertThat(NativeHeap.unavailabilityCause()).hasMessageContaining(advice);
          for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(NativeHeap::shared)
                .isInstanceOf(UnsatisfiedLinkError.class)
                .hasMessageContaining(advice);
          }
        },
        flag);
  }

  @Test
  void loadingLeavesNoFileBehind(@TempDir Path directory) throws Exception {
    Forked.run(() -> NativeHeap.shared().allocate(1).close(), "-Dtarn.native.dir=" + directory);
    assertThat(directory).isEmptyDirectory();
  }
}
