package io.github.reliablestreams;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The message may or may not be stored. With an idempotency key it is safe to send again. */
public final class SendUnconfirmedException extends SendException {

    private static final long serialVersionUID = 1L;

    private final String[] confirmedIds;

    /** Takes the reason and, if there is one, its cause. */
    public SendUnconfirmedException(String message, @Nullable Throwable cause) {
        this(message, cause, List.of());
    }

    /** Reports a {@link StreamTemplate#sendAll} that stored some of its messages. */
    public SendUnconfirmedException(String message, @Nullable Throwable cause, List<String> confirmedIds) {
        super(message, cause);
        this.confirmedIds = confirmedIds.toArray(String[]::new);
    }

    /** Returns the ids of the messages that {@link StreamTemplate#sendAll} stored before the first that failed. */
    public List<String> confirmedIds() {
        return List.of(confirmedIds);
    }
}
