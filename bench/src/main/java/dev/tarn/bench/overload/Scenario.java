package dev.tarn.bench.overload;

import static dev.tarn.bench.overload.Call.Manner.DEAF;
import static dev.tarn.bench.overload.Call.Manner.HALFWAY;
import static dev.tarn.bench.overload.Call.Manner.LATE;
import static dev.tarn.bench.overload.Call.Manner.PROMPT;
import static dev.tarn.bench.overload.Call.Manner.STEADY;
import static dev.tarn.bench.overload.Call.download;
import static dev.tarn.bench.overload.Call.relayed;
import static dev.tarn.bench.overload.Call.upload;

/** A server, the heavy clients that fill its memory, and the healthy ones that use it meanwhile. */
public enum Scenario {
  /** Each stalled download holds about a MiB of the gateway's memory. */
  GATEWAY_HTTP1("WebFlux gateway, HTTP/1.1", Server.GATEWAY, 700),
  GATEWAY_HTTP2("WebFlux gateway, HTTP/2", Server.GATEWAY, 700),
  DOWNLOADS("Stalled downloads, under the agent", Server.UNDER_AGENT, 160),
  UPLOADS("Uploads that stop halfway", Server.PLAIN, 320),
  SLOW_CONSUMER("Fast producer, slow consumer", Server.PLAIN, 1),
  PEAK("Healthy peak at 80%", Server.PLAIN, 26);

  public static final long LIMIT = 64 << 20;

  enum Server {
    GATEWAY,
    UNDER_AGENT,
    PLAIN
  }

  private final String title;
  final Server server;
  final int heavyClients;

  Scenario(String title, Server server, int heavyClients) {
    this.title = title;
    this.server = server;
    this.heavyClients = heavyClients;
  }

  public String title() {
    return title;
  }

  /** {@return whether the heavy clients never finish, and want ten times the limit} */
  public boolean hasBadClients() {
    return heavyCall().manner() == DEAF || heavyCall().manner() == HALFWAY;
  }

  Call heavyCall() {
    return switch (this) {
      case GATEWAY_HTTP1, GATEWAY_HTTP2 -> download(16 << 20, DEAF);
      case DOWNLOADS -> download(4 << 20, DEAF);
      case UPLOADS -> upload(4 << 20, HALFWAY);
      case SLOW_CONSUMER -> relayed(96 << 20, STEADY);
      case PEAK -> download(2 << 20, LATE);
    };
  }

  Call healthyCall(int number) {
    return switch (this) {
      case GATEWAY_HTTP1, GATEWAY_HTTP2 ->
          number % 2 == 0 ? download(256 << 10, PROMPT) : upload(256 << 10, PROMPT);
      case DOWNLOADS -> download(number % 5 == 0 ? 4 << 20 : 64 << 10, PROMPT);
      case UPLOADS -> upload(number % 5 == 0 ? 1 << 20 : 64 << 10, PROMPT);
      case SLOW_CONSUMER, PEAK -> download(64 << 10, PROMPT);
    };
  }
}
