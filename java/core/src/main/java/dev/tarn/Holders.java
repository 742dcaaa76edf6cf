package dev.tarn;

import dev.tarn.HeapProfile.Holder;
import dev.tarn.HeapProfile.Site;
import dev.tarn.internal.sampling.Frames;
import dev.tarn.internal.sampling.Sampler;
import dev.tarn.internal.sampling.Sighting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums samples up by who had them last. */
final class Holders {
  /** In seconds, where each of {@link HeapProfile#AGES} but the last ends. */
  private static final long[] AGE_ENDS = {10, 60, 600, 3600};

  private static final int CHANNELS_SHOWN = 3;

  private Holders() {}

  static List<Holder> of(@Nullable Sampler sampler) {
    Map<List<String>, Group> groups = new HashMap<>();
    if (sampler != null) {
      Map<List<Object>, List<String>> stacks = new HashMap<>();
      sampler.forEach(
          seen -> {
            List<Object> key = List.of(seen.kept(), seen.handler(), seen.allocated());
            List<String> frames = stacks.computeIfAbsent(key, _ -> framesOf(seen));
            String name = frames.isEmpty() ? "unknown" : frames.getFirst();
            groups.computeIfAbsent(List.of(name, seen.kind()), Group::new).add(seen, frames);
          });
    }
    return groups.values().stream().map(Group::toHolder).toList();
  }

  private static List<String> framesOf(Sighting seen) {
    if (!seen.kept().isEmpty()) {
      return Frames.fromHolder(seen.kept());
    }
    List<String> allocated = Frames.fromHolder(seen.allocated());
    return seen.handler().isEmpty()
        ? allocated
        : Stream.concat(Stream.of(seen.handler()), allocated.stream()).toList();
  }

  /** Every block by the whole call stack of its allocation, for a sampler that takes all. */
  static String describeAll(Sampler sampler) {
    Map<List<String>, Sum> sites = new HashMap<>();
    sampler.forEach(seen -> sites.computeIfAbsent(seen.allocated(), _ -> new Sum()).add(seen));
    return sitesOf(sites).stream()
        .map(
            site ->
                "\n"
                    + site.blocks()
                    + " block(s) of "
                    + site.bytes()
                    + " bytes in all, allocated"
                    + Frames.text(site.frames()))
        .collect(Collectors.joining());
  }

  private static List<Site> sitesOf(Map<List<String>, Sum> sums) {
    List<Site> sites = new ArrayList<>();
    sums.forEach(
        (frames, sum) ->
            sites.add(new Site(frames, Math.round(sum.bytes), Math.round(sum.blocks))));
    sites.sort(Comparator.comparingLong(Site::bytes).reversed());
    return List.copyOf(sites);
  }

  private static double bytesOf(Sighting seen) {
    return seen.weight() * (double) seen.size();
  }

  private static final class Sum {
    double bytes;
    double blocks;

    void add(Sighting seen) {
      bytes += bytesOf(seen);
      blocks += seen.weight();
    }
  }

  private static final class Group {
    private final List<String> nameAndKind;
    private final Sum all = new Sum();
    private final double[] byAge = new double[AGE_ENDS.length + 1];
    private final Map<String, Double> byChannel = new HashMap<>();
    private final Map<List<String>, Sum> bySite = new HashMap<>();
    private double leaked;
    private int samples;

    Group(List<String> nameAndKind) {
      this.nameAndKind = nameAndKind;
    }

    void add(Sighting seen, List<String> frames) {
      samples++;
      all.add(seen);
      bySite.computeIfAbsent(frames, _ -> new Sum()).add(seen);
      int band = 0;
      while (band < AGE_ENDS.length && seen.ageSeconds() >= AGE_ENDS[band]) {
        band++;
      }
      byAge[band] += bytesOf(seen);
      leaked += seen.leaked() ? bytesOf(seen) : 0;
      if (!seen.channel().isEmpty()) {
        byChannel.merge(seen.channel(), bytesOf(seen), Double::sum);
      }
    }

    Holder toHolder() {
      return new Holder(
          nameAndKind.getFirst(),
          nameAndKind.getLast(),
          Math.round(all.bytes),
          Math.round(all.blocks),
          Math.round(leaked),
          samples,
          Arrays.stream(byAge).mapToObj(Math::round).toList(),
          byChannel.entrySet().stream()
              .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
              .limit(CHANNELS_SHOWN)
              .map(Map.Entry::getKey)
              .toList(),
          sitesOf(bySite));
    }
  }
}
