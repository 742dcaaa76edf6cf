package dev.tarn.internal.sampling;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One sampled block. Its referent is an object that only the block's handle keeps, so it is
 * enqueued if the handle is dropped. Under full tracking every block has one, hence the small
 * fields. Races on them are benign: each holds the latest value of some thread.
 */
public final class Sample extends WeakReference<Sample.Referent> {
  /** So many retains of a sample are looked at, and after that one in as many. */
  private static final int LOOKS = 32;

  /** What the handle keeps. */
  public interface Referent {
    /** Lets go of a sample that was thinned out, so that it costs nothing more. */
    void forget();
  }

  /** What has become of a block since its allocation. */
  static final class Trail {
    String channel = "";
    String handler = "";
    @Nullable Site keeper;
    int retains;
    boolean leaked;
  }

  Site site;
  @Nullable Trail trail;

  /** Exact for every size class. */
  float size;

  /** How many blocks it stands for. */
  float weight;

  /** In seconds on the sampler's clock. */
  final int born;

  // Under the owner's monitor. Both are null once it is off the list.
  @Nullable Sample previous;
  @Nullable Sample next;

  Sample(
      @Nullable Referent referent,
      ReferenceQueue<Referent> queue,
      Site site,
      long size,
      double weight,
      int born) {
    super(referent, queue);
    this.site = site;
    this.size = (float) size;
    this.weight = (float) weight;
    this.born = born;
  }

  Trail trail() {
    Trail known = trail;
    if (known == null) {
      known = new Trail();
      trail = known;
    }
    return known;
  }

  public void resized(long bytes) {
    size = (float) bytes;
  }

  public void reached(String channel, String handler) {
    Trail noted = trail();
    noted.channel = channel;
    noted.handler = handler;
  }

  public void retained() {
    Trail noted = trail();
    boolean look = noted.retains < LOOKS || ThreadLocalRandom.current().nextInt(LOOKS) == 0;
    noted.retains = Math.min(noted.retains + 1, LOOKS);
    if (look && Frames.callerIsApplication()) {
      Site before = noted.keeper;
      noted.keeper = Site.here(site.owner(), "", false);
      if (before == null || before.capture() == null) {
        site.owner().nameLater(this);
      }
    }
  }

  void nameSites() {
    site = site.named();
    Trail noted = trail;
    Site keeper = noted != null ? noted.keeper : null;
    if (noted != null && keeper != null) {
      noted.keeper = keeper.named();
    }
  }

  /** The block is about to be freed. Again, it does nothing. */
  public void close() {
    site.owner().remove(this);
  }
}
