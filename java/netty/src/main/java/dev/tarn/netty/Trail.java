package dev.tarn.netty;

import dev.tarn.spi.LeakWatch;
import io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;

/**
 * Follows a sampled buffer through a pipeline, which touches each message with the context of the
 * handler that gets it next. A program may have Netty's buffers without its channels.
 */
final class Trail {
  private Trail() {}

  static void note(LeakWatch watch, @Nullable Object hint) {
    if (hint != null && hint.getClass().getName().endsWith("Context")) {
      try {
        Contexts.note(watch, hint);
      } catch (LinkageError _) {
        // Then it was no context of Netty's.
      }
    }
  }

  private static final class Contexts {
    static void note(LeakWatch watch, Object hint) {
      if (hint instanceof ChannelHandlerContext context) {
        String handler = context.handler().getClass().getName();
        boolean head = handler.endsWith("DefaultChannelPipeline$HeadContext");
        watch.reached(context.channel().toString(), head ? "a channel's queue of writes" : handler);
      }
    }
  }
}
