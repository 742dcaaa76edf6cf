package dev.tarn.bench.overload;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tarn.bench.overload.Outcome.Answer;
import dev.tarn.bench.overload.Outcome.Answers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;

/**
 * Plays one scenario against one allocator.
 *
 * <p>Healthy calls and checks start at a fixed rate, however the earlier ones fare. A fifth of the
 * bad clients, who want twice the limit, come at once, and the rest over five seconds. They stay
 * until every healthy call has ended.
 */
public final class Trial {
  public static final int CALLS_PER_SECOND = 50;
  public static final int DURATION = 10;
  public static final int ONSET = 2;
  private static final int ARRIVAL = 5;
  private static final int TIMEOUT = 5;
  private static final List<Call> CHECKS =
      List.of(Call.get("/actuator/health"), Call.get("/actuator/prometheus"));

  private final Scenario scenario;
  private final Clients clients;
  private final List<CompletableFuture<Answer>> healthy = new ArrayList<>();
  private final List<CompletableFuture<Answer>> checks = new ArrayList<>();
  private final List<CompletableFuture<Answer>> heavy = new ArrayList<>();
  private final List<CompletableFuture<Void>> bad = new ArrayList<>();
  private long start;

  private Trial(Scenario scenario, Clients clients) {
    this.scenario = scenario;
    this.clients = clients;
  }

  /** The server's log goes to {@code target/overload}. */
  public static Outcome run(Scenario scenario, String allocator, List<String> jvmFlags)
      throws IOException, InterruptedException {
    String name = scenario.name().toLowerCase(Locale.ROOT) + "-" + allocator + ".log";
    Path log = Path.of("target", "overload", name);
    try (var origin = new Origin();
        var server = new ServerProcess(scenario.server, allocator, origin.port, jvmFlags, log)) {
      Trial trial;
      try (var clients = new Clients(server.awaitPort())) {
        trial = new Trial(scenario, clients);
        trial.warmUp();
        trial.play();
      }
      Gauge gauge = allocator.equals("tarn") ? server.finish() : null;
      return new Outcome(await(trial.healthy), await(trial.checks), await(trial.heavy), gauge);
    }
  }

  private void warmUp() {
    CHECKS.forEach(check -> clients.overHttp1(check).orTimeout(60, SECONDS).join());
    for (int i = 0; i < 200; i++) {
      send(scenario.healthyCall(i)).orTimeout(60, SECONDS).join();
    }
  }

  private void play() throws InterruptedException {
    start = System.nanoTime();
    for (int i = 0; i < DURATION * CALLS_PER_SECOND; i++) {
      double due = (double) i / CALLS_PER_SECOND;
      NANOSECONDS.sleep((long) ((due - now()) * 1e9));
      while (heavy.size() < heavyClientsBy(due)) {
        CompletableFuture<Void> call = send(scenario.heavyCall());
        heavy.add(answer(call, 12 * TIMEOUT));
        if (scenario.hasBadClients()) {
          bad.add(call);
        }
      }
      healthy.add(answer(send(scenario.healthyCall(i)), TIMEOUT));
      if (i % 5 == 0) {
        checks.add(answer(clients.overHttp1(CHECKS.get(i / 5 % 2)), TIMEOUT));
      }
    }
    await(healthy);
    await(checks);
    bad.forEach(call -> call.cancel(false));
    await(heavy);
  }

  private double heavyClientsBy(double second) {
    if (second < ONSET) {
      return 0;
    }
    double part = scenario.hasBadClients() ? 0.2 + 0.8 * (second - ONSET) / ARRIVAL : 1;
    return scenario.heavyClients * Math.min(part, 1);
  }

  private CompletableFuture<Void> send(Call call) {
    return scenario == Scenario.GATEWAY_HTTP2 ? clients.overHttp2(call) : clients.overHttp1(call);
  }

  private CompletableFuture<Answer> answer(CompletableFuture<Void> call, int timeout) {
    double asked = now();
    return call.orTimeout(timeout, SECONDS)
        .handle(
            (_, failure) -> new Answer(asked, now(), failure == null ? null : failure.toString()));
  }

  private double now() {
    return (System.nanoTime() - start) / 1e9;
  }

  private static Answers await(List<CompletableFuture<Answer>> answers) {
    return new Answers(answers.stream().map(CompletableFuture::join).toList());
  }
}
