package dev.tarn.frameworks;

import static dev.tarn.testing.Threads.inParallel;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.NativeHeap;
import dev.tarn.setup.Tarn;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.ChannelOption;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class GrpcTest {
  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] value) {
      return new ByteArrayInputStream(value);
    }

    @Override
    public byte[] parse(InputStream stream) {
      try {
        return stream.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @Test
  void messagesOfEverySizeAreEchoed() throws Exception {
    OnlyTarn.serves(50_000_000, GrpcTest::echo);
  }

  private static void echo() throws Exception {
    var echo =
        MethodDescriptor.newBuilder(new Bytes(), new Bytes())
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Test/Echo")
            .build();
    var service =
        ServerServiceDefinition.builder("Test")
            .addMethod(
                echo,
                ServerCalls.asyncUnaryCall(
                    (message, reply) -> {
                      reply.onNext(message);
                      reply.onCompleted();
                    }))
            .build();
    NettyServerBuilder serverBuilder =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    serverBuilder.withChildOption(ChannelOption.ALLOCATOR, Tarn.allocator());
    Server server = serverBuilder.addService(service).build().start();
    NettyChannelBuilder channelBuilder =
        NettyChannelBuilder.forAddress(server.getListenSockets().getFirst());
    channelBuilder.withOption(ChannelOption.ALLOCATOR, Tarn.allocator());
    ManagedChannel channel = channelBuilder.usePlaintext().build();

    inParallel(
        4,
        thread -> {
          var random = new Random(thread);
          for (int i = 0; i < 100; i++) {
            byte[] message = new byte[random.nextInt(1 << random.nextInt(22))];
            random.nextBytes(message);
            assertThat(
                    Arrays.mismatch(
                        ClientCalls.blockingUnaryCall(channel, echo, CallOptions.DEFAULT, message),
                        message))
                .isEqualTo(-1);
          }
        });
    assertThat(
            channel.shutdown().awaitTermination(10, SECONDS)
                && server.shutdown().awaitTermination(10, SECONDS))
        .isTrue();
    assertThat(NativeHeap.shared().stats().allocations()).isGreaterThan(1600);
  }
}
