package dev.tarn.cli;

import dev.tarn.NativeHeap;
import dev.tarn.netty.TarnByteBufAllocator;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(name = "demo", description = "Serve HTTP on 127.0.0.1 from Tarn's buffers.")
final class DemoCommand implements Callable<Integer> {
  enum Allocator {
    TARN,
    POOLED,
    ADAPTIVE
  }

  @Spec CommandSpec spec;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port; 0 picks a free one (default: ${DEFAULT-VALUE}).")
  int port = 8080;

  @Option(
      names = "--allocator",
      paramLabel = "NAME",
      description = "tarn (default), or Netty's pooled or adaptive, to compare.")
  Allocator allocator = Allocator.TARN;

  @Override
  public Integer call() throws IOException {
    if (port < 0 || port > 65535) {
      throw new ParameterException(
          spec.commandLine(), "--port must be between 0 and 65535, not " + port);
    }
    ByteBufAllocator buffers = newAllocator();
    DemoServer server = new DemoServer(port, buffers);
    PrintWriter out = spec.commandLine().getOut();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  server.close();
                  out.println(
                      buffers instanceof TarnByteBufAllocator tarn
                          ? "Stopped with " + tarn.heap().stats().liveBlocks() + " live blocks"
                          : "Stopped");
                }));
    out.println("Listening on http://127.0.0.1:" + server.port());
    out.println("  " + DemoServer.ROUTES + ". Ctrl-C stops.");
    server.awaitClose();
    return 0;
  }

  private ByteBufAllocator newAllocator() throws IOException {
    return switch (allocator) {
      case TARN -> {
        Throwable cause = NativeHeap.unavailabilityCause();
        if (cause != null) {
          throw new IOException(cause.getMessage(), cause);
        }
        yield new TarnByteBufAllocator(NativeHeap.shared());
      }
      case POOLED -> PooledByteBufAllocator.DEFAULT;
      case ADAPTIVE -> new AdaptiveByteBufAllocator();
    };
  }
}
