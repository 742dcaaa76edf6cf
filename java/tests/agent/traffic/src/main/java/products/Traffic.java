package products;

import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.NullMarked;

/** Sends random messages through a product from several threads, and compares what comes back. */
@NullMarked
public final class Traffic {
  public static final String HOST = "127.0.0.1";
  public static final String PASSWORD = "loopback";

  /** Larger than a chunk of either of Netty's pools. */
  public static final int LARGEST = 9 << 20;

  private static final int THREADS = 4;

  /** From one byte to a megabyte, about as many in each power of two. */
  private static final List<Integer> SIZES =
      IntStream.concat(
              new Random(1).doubles(300, 0, 20).mapToInt(power -> (int) Math.pow(2, power)),
              IntStream.of(LARGEST))
          .boxed()
          .toList();

  /** What one {@link #run} sends. */
  public static final long BYTES = SIZES.stream().mapToLong(size -> size).sum();

  /** One way there and back. */
  public interface Echo {
    byte[] roundTrip(byte[] message) throws Exception;
  }

  private Traffic() {}

  /** Prints {@link #verdict} if every byte came back, and throws otherwise. */
  public static void run(String route, Echo echo) throws InterruptedException, ExecutionException {
    List<Callable<Integer>> trips =
        SIZES.stream().<Callable<Integer>>map(size -> () -> trip(echo, size)).toList();
    long intact = 0;
    try (var threads = Executors.newFixedThreadPool(THREADS)) {
      for (Future<Integer> trip : threads.invokeAll(trips)) {
        intact += trip.get();
      }
    }
    System.out.println(verdict(route, intact));
  }

  public static String verdict(String route, long bytes) {
    return "traffic: " + bytes + " bytes came back intact over " + route;
  }

  private static int trip(Echo echo, int size) throws Exception {
    byte[] sent = new byte[size];
    new Random().nextBytes(sent);
    byte[] received = echo.roundTrip(sent.clone());
    int mismatch = Arrays.mismatch(sent, received);
    if (mismatch >= 0) {
      throw new IOException("A message of " + size + " bytes came back wrong at " + mismatch);
    }
    return received.length;
  }

  /** The file with the key and the self-signed certificate of {@link #HOST}. */
  public static File identity() {
    return new File(System.getProperty("identity"));
  }

  public static KeyManagerFactory keys() throws GeneralSecurityException, IOException {
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(KeyStore.getInstance(identity(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
    return keys;
  }

  public static TrustManagerFactory trust(File identity)
      throws GeneralSecurityException, IOException {
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(KeyStore.getInstance(identity, PASSWORD.toCharArray()));
    return trust;
  }
}
