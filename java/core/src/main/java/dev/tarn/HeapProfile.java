package dev.tarn;

import static dev.tarn.spi.Text.size;

import dev.tarn.internal.events.Log;
import dev.tarn.internal.sampling.Frames;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Who holds a heap's memory, estimated from a sample of its live handles. An estimate from n
 * samples is off by about one part in the square root of n.
 *
 * @param heap its name
 * @param takenAt when
 * @param liveBytes the heap's exact figure, which also has blocks without a handle in it
 * @param holders the most bytes first
 */
public record HeapProfile(String heap, Instant takenAt, long liveBytes, List<Holder> holders) {
  /** What the entries of {@link Holder#bytesByAge} stand for. */
  public static final List<String> AGES =
      List.of("under 10 s", "10 s to 1 min", "1 to 10 min", "10 min to 1 h", "over 1 h");

  private static final int FRAMES_SHOWN = 8;

  /**
   * Sorts a copy of the list.
   *
   * @param heap its name
   * @param takenAt when
   * @param liveBytes the heap's figure
   * @param holders in any order
   */
  public HeapProfile {
    holders =
        holders.stream()
            .sorted(Comparator.comparingLong(Holder::bytes).reversed().thenComparing(Holder::name))
            .toList();
  }

  /**
   * The handles of one kind that the same code was the last to have.
   *
   * @param name the application's frame that last retained or sliced them, or else the last
   *     pipeline handler that they reached, or else the frame that allocated them
   * @param kind such as {@code ByteBuf}, {@code Buffer} or {@code Arena}
   * @param bytes in whole blocks
   * @param blocks how many
   * @param leakedBytes the part whose handles were garbage-collected, and which is lost
   * @param samples on how many the estimates rest
   * @param bytesByAge by the time since allocation; see {@link #AGES}
   * @param channels a few of the channels on which they came, those with the most bytes first
   * @param sites the most bytes first
   */
  public record Holder(
      String name,
      String kind,
      long bytes,
      long blocks,
      long leakedBytes,
      int samples,
      List<Long> bytesByAge,
      List<String> channels,
      List<Site> sites) {}

  /**
   * A holder's handles with the same call stack.
   *
   * @param frames innermost first: the holder's call stack, or the handler and then the
   *     allocation's
   * @param bytes in whole blocks
   * @param blocks how many
   */
  public record Site(List<String> frames, long bytes, long blocks) {}

  /**
   * {@return what has been added since an earlier profile} Holders and sites that have not grown
   * are left out. The ages, channels and samples are those of all that a holder has now.
   *
   * @param earlier of the same heap
   */
  public HeapProfile since(HeapProfile earlier) {
    Map<List<String>, Holder> before = new HashMap<>();
    earlier.holders.forEach(each -> before.put(List.of(each.name, each.kind), each));
    List<Holder> grown = new ArrayList<>();
    for (Holder now : holders) {
      Holder then = before.get(List.of(now.name, now.kind));
      if (then == null || now.bytes > then.bytes) {
        grown.add(then == null ? now : growth(now, then));
      }
    }
    return new HeapProfile(heap, takenAt, liveBytes - earlier.liveBytes, grown);
  }

  private static Holder growth(Holder now, Holder then) {
    Map<List<String>, Site> before = new HashMap<>();
    then.sites.forEach(each -> before.put(each.frames, each));
    List<Site> sites = new ArrayList<>();
    for (Site site : now.sites) {
      Site was = before.getOrDefault(site.frames, new Site(site.frames, 0, 0));
      if (site.bytes > was.bytes) {
        sites.add(new Site(site.frames, site.bytes - was.bytes, site.blocks - was.blocks));
      }
    }
    sites.sort(Comparator.comparingLong(Site::bytes).reversed());
    return new Holder(
        now.name,
        now.kind,
        now.bytes - then.bytes,
        now.blocks - then.blocks,
        Math.max(0, now.leakedBytes - then.leakedBytes),
        now.samples,
        now.bytesByAge,
        now.channels,
        List.copyOf(sites));
  }

  /**
   * {@return the largest holders as text for a log or a terminal}
   *
   * @param top how many
   */
  public String describe(int top) {
    StringBuilder text = new StringBuilder("Top holders of heap '" + Log.printable(heap) + "':");
    holders.stream().limit(top).forEach(each -> describe(each, text));
    return holders.isEmpty() ? text + " no sampled handle is live" : text.toString();
  }

  private static void describe(Holder holder, StringBuilder text) {
    text.append(
        String.format(
            Locale.ROOT,
            "\n%s in %,d %s block(s), from %,d sample(s): %s",
            size(holder.bytes),
            holder.blocks,
            Log.printable(holder.kind),
            holder.samples,
            Log.printable(holder.name)));
    List<String> ages =
        IntStream.range(0, AGES.size())
            .filter(band -> holder.bytesByAge.get(band) > 0)
            .mapToObj(band -> size(holder.bytesByAge.get(band)) + " " + AGES.get(band))
            .toList();
    text.append("\n\tage: ").append(String.join(", ", ages));
    if (holder.leakedBytes > 0) {
      text.append("\n\tleaked: ").append(size(holder.leakedBytes));
    }
    if (!holder.channels.isEmpty()) {
      text.append("\n\tchannels: ").append(Log.printable(String.join(", ", holder.channels)));
    }
    if (!holder.sites.isEmpty()) {
      List<String> frames = holder.sites.getFirst().frames;
      text.append(Frames.text(frames.stream().limit(FRAMES_SHOWN).map(Log::printable).toList()));
    }
  }

  /** {@return a line for each site, as flame graph tools read them: frames, and then the bytes} */
  public String toFolded() {
    StringBuilder text = new StringBuilder();
    for (Holder holder : holders) {
      for (Site site : holder.sites) {
        text.append(folded(heap));
        site.frames.reversed().forEach(frame -> text.append(';').append(folded(frame)));
        text.append(' ').append(site.bytes).append('\n');
      }
    }
    return text.toString();
  }

  private static String folded(String frame) {
    return Log.printable(frame).replace(';', ',');
  }

  @Override
  public String toString() {
    return describe(10);
  }
}
