package products;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.NullMarked;

/** A gRPC server and client on the shaded Netty, with its epoll and BoringSSL. */
@NullMarked
public final class GrpcApp {
  private static final MethodDescriptor<byte[], byte[]> ECHO =
      MethodDescriptor.newBuilder(new Bytes(), new Bytes())
          .setType(MethodDescriptor.MethodType.UNARY)
          .setFullMethodName("Echo/echo")
          .build();

  private GrpcApp() {}

  public static void main(String[] args) throws Exception {
    var service =
        ServerServiceDefinition.builder("Echo")
            .addMethod(
                ECHO,
                ServerCalls.asyncUnaryCall(
                    (request, response) -> {
                      response.onNext(request);
                      response.onCompleted();
                    }));
    var keys = TlsServerCredentials.newBuilder().keyManager(Traffic.keys().getKeyManagers());
    Server server =
        NettyServerBuilder.forAddress(
                new InetSocketAddress(InetAddress.ofLiteral(Traffic.HOST), 0), keys.build())
            .maxInboundMessageSize(Traffic.LARGEST)
            .addService(service.build())
            .build()
            .start();
    var trust =
        TlsChannelCredentials.newBuilder()
            .trustManager(Traffic.trust(Traffic.identity()).getTrustManagers());
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(
                new InetSocketAddress(InetAddress.ofLiteral(Traffic.HOST), server.getPort()),
                trust.build())
            .maxInboundMessageSize(Traffic.LARGEST)
            .build();
    try {
      Traffic.run(
          "gRPC",
          message -> ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, message));
    } finally {
      channel.shutdown().awaitTermination(1, TimeUnit.MINUTES);
      server.shutdown().awaitTermination();
    }
  }

  private static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
    @Override
    public InputStream stream(byte[] message) {
      return new ByteArrayInputStream(message);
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
}
