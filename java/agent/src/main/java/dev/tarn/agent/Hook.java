package dev.tarn.agent;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What patched classes call. {@link AllocatorPatch} and {@link PipelinePatch} give the arguments.
 */
public final class Hook implements Function<@Nullable Object[], @Nullable Object> {
  /** Patched classes find it by reflection. */
  public static final Hook INSTANCE = new Hook();

  private Hook() {}

  @Override
  public @Nullable Object apply(@Nullable Object[] arguments) {
    if (!(arguments[0] instanceof Class<?> patched) || arguments[1] == null) {
      return null;
    }
    Object subject = arguments[1];
    try {
      NettyCopy copy = NettyCopy.of(patched);
      if (arguments.length == 2) {
        copy.watch(patched, subject);
        return null;
      }
      return copy.takeOver(patched, subject, (Integer) arguments[2], (Integer) arguments[3]);
    } catch (RuntimeException | Error e) {
      // The caller would drop it in silence.
      Console.warn("left a " + subject.getClass().getName() + " alone: " + e);
      return null;
    }
  }
}
