package io.github.reliablestreams.internal.format;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.internal.observe.Text;
import org.jspecify.annotations.Nullable;

/** The wording of a send that surely stored nothing. */
public final class NotSent {

    private NotSent() {}

    public static String text(String stream, String reason) {
        return "A message to " + Text.quote(stream) + " was not sent: " + reason;
    }

    public static SendRejectedException because(String stream, String reason, @Nullable Throwable cause) {
        return new SendRejectedException(text(stream, reason), cause);
    }
}
