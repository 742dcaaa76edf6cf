package dev.tarn.internal.sampling;

import java.util.List;

/**
 * A sample as it was at one moment. Text and lists are empty where nothing is known.
 *
 * @param allocated the call stack of its allocation
 * @param kept the last call stack on which the application retained or sliced it
 */
public record Sighting(
    String kind,
    long size,
    double weight,
    long ageSeconds,
    List<String> allocated,
    List<String> kept,
    String handler,
    String channel,
    boolean leaked) {
  static Sighting of(Sample sample, int now) {
    sample.nameSites();
    Site site = sample.site.named();
    Sample.Trail trail = sample.trail != null ? sample.trail : new Sample.Trail();
    Site keeper = trail.keeper;
    return new Sighting(
        site.kind(),
        (long) sample.size,
        sample.weight,
        Math.max(0, now - sample.born),
        site.frames(),
        keeper != null ? keeper.named().frames() : List.of(),
        trail.handler,
        trail.channel,
        trail.leaked);
  }
}
