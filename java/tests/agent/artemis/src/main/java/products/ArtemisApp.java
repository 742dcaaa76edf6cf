package products;

import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientMessage;
import org.apache.activemq.artemis.api.core.client.ClientSessionFactory;
import org.apache.activemq.artemis.core.config.impl.ConfigurationImpl;
import org.apache.activemq.artemis.core.server.JournalType;
import org.apache.activemq.artemis.core.server.embedded.EmbeddedActiveMQ;
import org.jspecify.annotations.NullMarked;

/** An embedded broker with a journal in the working directory, and a client over TCP. */
@NullMarked
public final class ArtemisApp {
  private ArtemisApp() {}

  public static void main(String[] args) throws Exception {
    var configuration =
        new ConfigurationImpl()
            .setSecurityEnabled(false)
            .setJournalType(JournalType.NIO)
            .setJournalDatasync(false)
            .setMaxDiskUsage(-1)
            .addAcceptorConfiguration("tcp", "tcp://" + Traffic.HOST + ":0");
    EmbeddedActiveMQ broker = new EmbeddedActiveMQ().setConfiguration(configuration).start();
    int port = broker.getActiveMQServer().getRemotingService().getAcceptor("tcp").getActualPort();
    try (var locator = ActiveMQClient.createServerLocator("tcp://" + Traffic.HOST + ":" + port);
        var sessions = locator.createSessionFactory()) {
      Traffic.run("a durable queue", message -> roundTrip(sessions, message));
    } finally {
      broker.stop();
    }
  }

  private static byte[] roundTrip(ClientSessionFactory sessions, byte[] message) throws Exception {
    String queue = Thread.currentThread().getName();
    try (var session = sessions.createSession()) {
      session.createSharedQueue(QueueConfiguration.of(queue).setDurable(true));
      session.createProducer(queue).send(session.createMessage(true).writeBodyBufferBytes(message));
      ClientMessage received = session.start().createConsumer(queue).receive();
      byte[] body = new byte[received.getBodySize()];
      received.getBodyBuffer().readBytes(body);
      received.acknowledge();
      return body;
    }
  }
}
