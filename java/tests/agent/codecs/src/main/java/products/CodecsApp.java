package products;

import static org.junit.platform.engine.discovery.ClassNameFilter.excludeClassNamePatterns;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectPackage;

import org.jspecify.annotations.NullMarked;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs Netty's codec tests, and prints a line for the outcome of each. */
@NullMarked
public final class CodecsApp implements TestExecutionListener {
  /** These listen on every interface. All others stay in the process or on loopback. */
  private static final String BEYOND_LOOPBACK =
      ".*(DataCompressionHttp2Test|testServerCloseSocketInputProvidesData).*";

  /** These try billions of header strings, for many minutes, and use no buffer. */
  private static final String EXHAUSTIVE = ".*ByOldAlgorithm.*";

  /** These need Netty's source tree and its fuzzer. */
  private static final String FOR_NETTYS_BUILD = ".*(NativeImageHandlerMetadata|Fuzz)Test";

  private CodecsApp() {}

  public static void main(String[] args) {
    String skipped = BEYOND_LOOPBACK + "|" + EXHAUSTIVE;
    PostDiscoveryFilter others =
        test -> FilterResult.includedIf(!test.getUniqueId().toString().matches(skipped));
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectPackage("io.netty.handler.codec"))
                .filters(excludeClassNamePatterns(FOR_NETTYS_BUILD), others)
                .build(),
            new CodecsApp());
    // Some tests leave their event loops running.
    System.exit(0);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (test.isTest() || result.getThrowable().isPresent()) {
      System.out.println("outcome: " + result.getStatus() + " " + test.getUniqueId());
      result.getThrowable().ifPresent(failure -> failure.printStackTrace(System.out));
    }
  }
}
