package dev.tarn.bench.harness;

import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** An endless, repeatable sequence of request sizes, drawn ahead so that timing omits the draw. */
public final class Sizes {
  public static final String MIXED = "16-65536";

  private static final int COUNT = 1 << 16;

  private final int[] sizes = new int[COUNT];
  private int next;

  /** {@code pattern} is proxy, lognormal, a number of bytes, or a range such as 16-4096. */
  public Sizes(String pattern) {
    RandomGenerator random = new SplittableRandom(1);
    int[] range =
        Stream.of(pattern.split("\\D+", -1))
            .filter(each -> !each.isEmpty())
            .mapToInt(Integer::parseInt)
            .toArray();
    for (int i = 0; i < COUNT; i++) {
      sizes[i] =
          switch (pattern) {
            case "proxy" -> proxy(random);
            case "lognormal" -> logNormal(random);
            default -> range.length == 1 ? range[0] : logUniform(random, range[0], range[1]);
          };
    }
  }

  public int next() {
    return sizes[next++ & (COUNT - 1)];
  }

  /** The shape of the web proxy trace that Netty benchmarks itself with. */
  private static int proxy(RandomGenerator random) {
    int[] sizes = {1024, 256, 15, 16_639, 636, 2048};
    int[] percents = {33, 24, 12, 11, 6, 3};
    int draw = random.nextInt(100);
    for (int i = 0; i < sizes.length; i++) {
      draw -= percents[i];
      if (draw < 0) {
        return sizes[i];
      }
    }
    return logUniform(random, 9, 18 * 1024);
  }

  /** Median 2 KiB and 99th percentile 20 KiB, which lies 2.326 deviations out. */
  private static int logNormal(RandomGenerator random) {
    double size = 2048 * Math.exp(random.nextGaussian() * Math.log(10) / 2.326);
    return (int) Math.clamp(size, 1, 1 << 20);
  }

  /** Every doubling between the bounds is as likely as any other. */
  public static int logUniform(RandomGenerator random, int least, int most) {
    return (int) Math.exp(random.nextDouble(Math.log(least), Math.log(most)));
  }
}
