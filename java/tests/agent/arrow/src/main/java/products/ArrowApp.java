package products;

import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.NullMarked;

/** A Flight server and client that exchange vectors, which Arrow's Netty allocator holds. */
@NullMarked
public final class ArrowApp extends NoOpFlightProducer {
  private ArrowApp() {}

  @Override
  public void doExchange(CallContext context, FlightStream in, ServerStreamListener out) {
    out.start(in.getRoot());
    while (in.next()) {
      out.putNext();
    }
    out.completed();
  }

  public static void main(String[] args) throws Exception {
    Location anyPort = Location.forGrpcInsecure(Traffic.HOST, 0);
    try (var allocator = new RootAllocator();
        var server = FlightServer.builder(allocator, anyPort, new ArrowApp()).build().start();
        var client = FlightClient.builder(allocator, server.getLocation()).build()) {
      Traffic.run("Flight", message -> exchange(allocator, client, message));
    }
  }

  private static byte[] exchange(BufferAllocator allocator, FlightClient client, byte[] message)
      throws Exception {
    try (var vector = new VarBinaryVector("message", allocator);
        var exchange = client.doExchange(FlightDescriptor.path("echo"))) {
      vector.setSafe(0, message);
      vector.setValueCount(1);
      exchange.getWriter().start(VectorSchemaRoot.of(vector));
      exchange.getWriter().putNext();
      exchange.getWriter().completed();
      byte[] received = {};
      while (exchange.getReader().next()) {
        received = ((VarBinaryVector) exchange.getReader().getRoot().getVector(0)).get(0);
      }
      return received;
    }
  }
}
