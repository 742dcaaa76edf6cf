package dev.tarn.overload;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.bench.overload.Outcome;
import dev.tarn.bench.overload.Scenario;
import dev.tarn.bench.overload.Trial;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The cases of {@code ./tarn bench overload}, each with a real server in a JVM of its own. */
class OverloadTest {
  private static Outcome run(Scenario scenario, String... flags) throws Exception {
    Outcome outcome = Trial.run(scenario, "tarn", List.of(flags));
    System.out.println(scenario + ": " + outcome);
    assertThat(outcome.gauge().peakCommitted()).isLessThanOrEqualTo(Scenario.LIMIT);
    assertThat(outcome.gauge().peakLive()).as("the load").isGreaterThan(Scenario.LIMIT * 7 / 10);
    assertThat(outcome.gauge().liveBlocks()).isZero();
    return outcome;
  }

  private static Outcome assertEveryoneIsServed(Scenario scenario) throws Exception {
    Outcome outcome = run(scenario);
    assertThat(outcome.heavy().failures()).isEmpty();
    assertThat(outcome.healthy().failures()).isEmpty();
    assertThat(outcome.checks().failures()).isEmpty();
    assertThat(outcome.gauge().closings()).isZero();
    return outcome;
  }

  @ParameterizedTest
  @EnumSource(names = {"GATEWAY_HTTP1", "GATEWAY_HTTP2", "DOWNLOADS", "UPLOADS"})
  void healthyClientsAreServedAmongBadOnes(Scenario scenario) throws Exception {
    Outcome outcome = run(scenario);
    assertThat(outcome.healthy().percentServed()).as("%s", outcome).isGreaterThanOrEqualTo(99);
    assertThat(outcome.checks().failures()).isEmpty();
    assertThat(outcome.gauge().closings()).isPositive();
  }

  @Test
  void aFastProducerWithASlowConsumerIsSlowedAndNeverClosed() throws Exception {
    assertThat(assertEveryoneIsServed(Scenario.SLOW_CONSUMER).gauge().pauses()).isPositive();
  }

  @Test
  void aHealthyPeakOfFourFifthsLosesNoConnection() throws Exception {
    assertThat(assertEveryoneIsServed(Scenario.PEAK).gauge().peakLive())
        .isGreaterThanOrEqualTo(Scenario.LIMIT * 8 / 10);
  }

  @Test
  void withTheGuardOffHealthyRequestsFail() throws Exception {
    Outcome outcome = run(Scenario.DOWNLOADS, "-Dtarn.guard=false");
    assertThat(outcome.healthy().percentServed()).isLessThan(99);
    assertThat(outcome.gauge().closings()).isZero();
  }
}
