package dev.tarn.netty;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Plays connections against the policy, in ticks of 5 simulated milliseconds. */
class OverloadPolicyTest {
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;
  private static final long LIMIT = 64 * MIB;
  private static final long TICK = 5_000_000;

  private static final class World {
    final OverloadPolicy policy = new OverloadPolicy();
    final List<Peer> peers = new ArrayList<>();
    long ownUse;
    long ticks;
    long peak;

    <P extends Peer> P add(P peer) {
      peer.world = this;
      peers.add(peer);
      return peer;
    }

    long live() {
      return ownUse + peers.stream().mapToLong(Peer::memory).sum();
    }

    World run(long millis) {
      for (long end = ticks + millis / 5; ticks < end; ticks++) {
        for (Peer peer : peers) {
          if (peer.closed()) {
            peer.bytes = 0;
          } else {
            peer.step();
          }
          peer.account.observe(
              TICK, peer.bytes, peer.queued(), peer.wrote, peer.read, peer.waiting);
          peer.wrote = peer.read = false;
          policy.update(peer.account);
        }
        peak = Math.max(peak, live());
        policy.decide(ticks * TICK, live(), LIMIT);
      }
      return this;
    }

    long closings() {
      return peers.stream().filter(Peer::closed).count();
    }
  }

  private abstract static class Peer {
    final GuardAccount account = new GuardAccount();
    World world;
    long bytes;
    boolean wrote;
    boolean read;
    boolean waiting;

    abstract void step();

    long queued() {
      return 0;
    }

    long memory() {
      return bytes;
    }

    boolean closed() {
      return account.verdict != null;
    }

    /** As in a tap, the read that goes over the share is the last. */
    long take(long available) {
      waiting &= bytes > world.policy.share && !account.pass;
      if (waiting || available == 0) {
        return 0;
      }
      bytes += available;
      read = true;
      waiting = bytes > world.policy.share && !account.pass;
      return available;
    }
  }

  /** Sends part or all of a message that is held until it is whole. */
  private static final class Uploader extends Peer {
    final long length;
    final long sends;
    final long perTick;
    long sent;

    Uploader(long length, long sends, long perTick) {
      this.length = length;
      this.sends = sends;
      this.perTick = perTick;
    }

    @Override
    void step() {
      sent += take(Math.min(perTick, sends - sent));
      if (sent == length) {
        bytes = 0;
        waiting = false;
      }
    }
  }

  /** Has a queue of writes, and takes some of it every so many ticks. */
  private static final class Downloader extends Peer {
    final long gulp;
    final long every;

    Downloader(long bytes, long gulp, long every) {
      this.bytes = bytes;
      this.gulp = gulp;
      this.every = every;
    }

    static Downloader stalled(long bytes) {
      return new Downloader(bytes, 0, 1);
    }

    @Override
    void step() {
      wrote = gulp > 0 && bytes > 0 && world.ticks % every == every - 1;
      bytes -= wrote ? Math.min(gulp, bytes) : 0;
    }

    @Override
    long queued() {
      return bytes;
    }
  }

  /** A proxy's upstream, whose bytes are the very ones in a downloader's queue. */
  private static final class Feeder extends Peer {
    final Downloader sink;

    Feeder(Downloader sink) {
      this.sink = sink;
    }

    @Override
    void step() {
      read = sink.bytes < bytes;
      bytes = sink.bytes;
      sink.bytes += sink.closed() ? 0 : take(256 * KIB);
    }

    @Override
    long memory() {
      return 0;
    }
  }

  private final World world = new World();

  private List<Downloader> stalled(int count, long bytes) {
    return IntStream.range(0, count).mapToObj(_ -> world.add(Downloader.stalled(bytes))).toList();
  }

  @Test
  void belowSeventyPercentNothingHappensHoweverLongTheyStall() {
    stalled(11, 4 * MIB);
    world.run(60_000);
    assertThat(world.policy.share).isEqualTo(Long.MAX_VALUE);
    assertThat(world.policy.gateShut).isFalse();
    assertThat(world.closings()).isZero();
  }

  @Test
  void theShareComesAtSeventyPercentAndGoesBelowSixtyTwo() {
    Downloader one = stalled(5, 9 * MIB).getFirst();
    assertThat(world.run(5).policy.share).isBetween(8 * MIB, 9 * MIB);
    one.bytes = 5 * MIB;
    assertThat(world.run(5).policy.share).isLessThan(LIMIT);
    one.bytes = 3 * MIB;
    assertThat(world.run(5).policy.share).isEqualTo(Long.MAX_VALUE);
  }

  @Test
  void aPeakThatKeepsNobodyWaitingIsNeverClosed() {
    stalled(13, 4 * MIB);
    assertThat(world.run(60_000).closings()).isZero();
  }

  @Test
  void theLargestStalledAreClosedAfterAQuarterOfASecondAndNoMoreThanNeeded() {
    List<Downloader> large = stalled(2, 6 * MIB);
    stalled(10, 2 * MIB);
    world.add(new Downloader(24 * MIB, KIB, 1));
    assertThat(world.run(245).closings()).isZero();
    assertThat(world.policy.gateShut).isTrue();
    assertThat(world.run(1000).closings()).isEqualTo(2);
    assertThat(large).allMatch(Peer::closed);
    assertThat(large.getFirst().account.verdict).contains("its peer had read nothing for 250 ms");
    assertThat(world.policy.gateShut).isFalse();
  }

  @Test
  void aPeerThatReadsInBurstsIsGivenLonger() {
    Downloader bursty = world.add(new Downloader(30 * MIB, KIB, 200));
    world.run(2500);
    stalled(13, 2 * MIB);
    assertThat(world.run(5000).closings()).isPositive();
    assertThat(bursty.closed()).isFalse();
  }

  @Test
  void aProxyToASlowConsumerIsSlowedAndNeverClosed() {
    world.add(new Feeder(world.add(new Downloader(0, 64 * KIB, 400))));
    assertThat(world.run(600_000).closings()).isZero();
    assertThat(world.peak).isBetween(LIMIT * 70 / 100, LIMIT * 82 / 100);
  }

  @Test
  void aProxyToADeadConsumerLosesTheConsumerAfterTenSeconds() {
    Downloader dead = world.add(Downloader.stalled(0));
    world.add(new Feeder(dead));
    assertThat(world.run(10_000).closings()).isZero();
    assertThat(world.run(3000).closings()).isOne();
    assertThat(dead.closed()).isTrue();
  }

  @Test
  void aMessageOfNearlyTheWholeHeapIsFinished() {
    Uploader huge = world.add(new Uploader(58 * MIB, 58 * MIB, 256 * KIB));
    assertThat(world.run(5000).closings()).isZero();
    assertThat(huge.sent).isEqualTo(huge.length);
  }

  @Test
  void anEndlessMessageIsClosedBeforeTheLimitAndAlone() {
    world.add(new Downloader(MIB, 1, 1));
    Uploader endless = world.add(new Uploader(10 * LIMIT, 10 * LIMIT, 256 * KIB));
    assertThat(world.run(5000).closings()).isOne();
    assertThat(endless.closed()).isTrue();
    assertThat(world.peak).isLessThan(LIMIT);
  }

  @Test
  void tricklersDoNotKeepThePassesFromOthers() {
    world.ownUse = 28 * MIB;
    for (int i = 0; i < 20; i++) {
      world.add(new Uploader(4 * MIB, 4 * MIB, 1)).bytes = MIB;
    }
    world.run(100);
    Uploader healthy = world.add(new Uploader(4 * MIB, 4 * MIB, 256 * KIB));
    world.run(1000);
    assertThat(healthy.sent).isEqualTo(healthy.length);
  }

  @Test
  void connectionsDoNotPayForWhatTheApplicationHolds() {
    world.ownUse = 60 * MIB;
    stalled(3, MIB);
    assertThat(world.run(60_000).policy.share).isEqualTo(Long.MAX_VALUE);
    assertThat(world.policy.makeRoom(2 * MIB, world.live(), LIMIT, _ -> true)).isFalse();
    assertThat(world.closings()).isZero();
  }

  @Test
  void aRefusedRequestTakesRoomFromTheStalledButNotFromManySmallHealthyOnes() {
    List<Downloader> stalled = stalled(2, 6 * MIB);
    for (int i = 0; i < 30; i++) {
      world.add(new Downloader(MIB, 1, 1));
    }
    world.run(100);
    assertThat(world.policy.makeRoom(40 * MIB, world.live(), LIMIT, _ -> true)).isFalse();
    assertThat(world.closings()).isZero();
    assertThat(world.policy.makeRoom(30 * MIB, world.live(), LIMIT, _ -> true)).isTrue();
    assertThat(world.closings()).isEqualTo(2);
    assertThat(stalled).allMatch(Peer::closed);
  }

  /** Together they may want several times the limit. */
  @Property(tries = 40, seed = "14")
  void healthyUploadsAllFinishAmongAnyNumberThatStopHalfway(@ForAll long seed) {
    var random = new Random(seed);
    var world = new World();
    int badInTen = random.nextInt(9);
    List<Uploader> healthy = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      long length = random.nextLong(64 * KIB, 4 * MIB);
      boolean bad = random.nextInt(10) < badInTen;
      var uploader = new Uploader(length, bad ? length / 2 : length, random.nextLong(16, 64) * KIB);
      if (!bad) {
        healthy.add(uploader);
      }
      world.add(uploader);
      world.run(random.nextInt(30));
    }
    world.run(20_000);
    assertThat(healthy).allMatch(each -> each.sent == each.length && !each.closed());
    assertThat(world.peak).isLessThan(LIMIT);
  }
}
