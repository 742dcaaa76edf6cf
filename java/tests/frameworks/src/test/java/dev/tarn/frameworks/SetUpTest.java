package dev.tarn.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tarn.netty.TarnByteBufAllocator;
import dev.tarn.setup.Tarn;
import dev.tarn.setup.TarnChannels;
import dev.tarn.setup.TarnReactor;
import dev.tarn.testing.Forked;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.netty.http.client.HttpClient;

/** scripts/check-consumer tries the older JDKs. */
class SetUpTest {
  @Test
  void theAllocatorIsTheSharedOne() {
    assertThat(Tarn.allocator()).isSameAs(TarnByteBufAllocator.DEFAULT);
  }

  @ParameterizedTest
  @CsvSource({
    "-Dtarn.enabled=false, tarn.enabled is false",
    "--illegal-native-access=deny, --enable-native-access",
    "-Dtarn.native.dir=target/missing, target/missing"
  })
  void whereTarnIsOffOneLineSaysWhy(String flag, String reason) throws Exception {
    String output =
        Forked.run(
            () ->
                assertThat(Tarn.allocator())
                    .isSameAs(ByteBufAllocator.DEFAULT)
                    .isSameAs(Tarn.allocator()),
            flag);
    assertThat(output).containsOnlyOnce("Tarn is off").contains(reason);
  }

  @Test
  void aBadSettingIsRefusedByName() throws Exception {
    Forked.run(
        () ->
            assertThatIllegalArgumentException()
                .isThrownBy(Tarn::allocator)
                .withMessageContaining("tarn.limit"),
        "-Dtarn.limit=plenty");
  }

  @Test
  void aBootstrapWithoutItsHandlerIsRefused() {
    assertThatIllegalStateException()
        .isThrownBy(() -> TarnChannels.install(new ServerBootstrap()))
        .withMessageContaining("childHandler(...) before");
    assertThatIllegalStateException()
        .isThrownBy(() -> TarnChannels.install(new Bootstrap()))
        .withMessageContaining("handler(...) before");
  }

  @Test
  void clientsThatWereSetUpAlikeShareTheirConnections() {
    assertThat(TarnReactor.client(HttpClient.create()).configuration().channelHash())
        .isEqualTo(TarnReactor.client(HttpClient.create()).configuration().channelHash());
  }
}
