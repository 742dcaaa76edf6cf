package products;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.codec.RedisCodec;
import io.lettuce.core.codec.StringCodec;
import org.jspecify.annotations.NullMarked;

/** Stores values in Redis and reads them back, on one connection that all threads share. */
@NullMarked
public final class LettuceApp {
  private LettuceApp() {}

  public static void main(String[] args) throws Exception {
    RedisURI server = RedisURI.create(Traffic.HOST, Integer.getInteger("redis.port"));
    try (var client = RedisClient.create(server);
        var connection = client.connect(RedisCodec.of(StringCodec.UTF8, ByteArrayCodec.INSTANCE))) {
      Traffic.run(
          "Redis",
          message -> {
            String key = Thread.currentThread().getName();
            connection.sync().set(key, message);
            return connection.sync().getdel(key);
          });
    }
  }
}
