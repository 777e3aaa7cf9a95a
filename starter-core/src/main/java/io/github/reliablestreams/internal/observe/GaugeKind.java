package io.github.reliablestreams.internal.observe;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The gauges. They describe what is in Redis or in the database, so every instance reports the same. */
public enum GaugeKind {
    LENGTH("Entries in the stream, finished or not"),
    DELAYED("Delayed messages that have yet to enter the stream"),
    DEAD_LETTERS("Entries in the stream's dead-letter stream"),
    BACKLOG_USAGE("The share of max-backlog that the fullest partition uses; at 1 sends are refused"),
    BACKLOG("Entries that the group has not finished: unread, running or waiting for a retry"),
    LAG("Entries that the group has not read"),
    OLDEST_UNFINISHED("Age of the oldest message that the group has not finished", "seconds"),
    PENDING("Entries that the group has read and not finished"),
    IN_FLIGHT("Pending entries that consumers hold"),
    RETRYING("Pending entries that wait for a retry, for a free instance or for their dead letter"),
    QUEUED("Pending entries that wait behind an earlier message of their key"),
    PAUSED("1 while the group is paused"),
    OUTAGE("1 while one of the group's methods is in an outage"),
    OUTBOX_DEPTH("Rows of this application that wait in the outbox"),
    OUTBOX_OLDEST("Age of this application's oldest row in the outbox", "seconds"),
    OUTBOX_ABANDONED("Rows in the outbox that another application has left for over five minutes"),
    UNSAMPLED("Streams whose gauges are unknown to this instance");

    final String description;
    final @Nullable String unit;

    GaugeKind(String description) {
        this(description, null);
    }

    GaugeKind(String description, @Nullable String unit) {
        this.description = description;
        this.unit = unit;
    }

    String meterName() {
        return "reliable.streams." + name().toLowerCase(Locale.ROOT).replace('_', '.');
    }
}
