package io.github.reliablestreams.internal.store;

import java.time.Duration;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names consumers so that ours can be told from other programs'. A name ends in its owner's lease, which is therefore
 * honoured even while instances disagree on the setting.
 */
public final class ConsumerName {

    /** Owns the entries that wait for a retry or for a free instance. */
    public static final String PARKING = "rs:parked";

    /** Owns the entries that have failed for good, and whose dead letters wait to be written. */
    public static final String WAITING_LETTERS = "rs:dead-letters";

    private static final Pattern OURS = Pattern.compile("rs:.*:[0-9a-f]{16}:(\\d{1,15})ms");

    private ConsumerName() {}

    /** Returns a name that no other start of any instance has. */
    public static String unique(Duration lease) {
        return "rs:%s:%s:%sms"
                .formatted(
                        Objects.requireNonNullElse(System.getenv("HOSTNAME"), "pid") + "-"
                                + ProcessHandle.current().pid(),
                        HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits()),
                        lease.toMillis());
    }

    /** Returns the lease of one of our consumers, and nothing for another program's. */
    public static Optional<Duration> leaseOf(String name) {
        Matcher matcher = OURS.matcher(name);
        return matcher.matches() ? Optional.of(Duration.ofMillis(Long.parseLong(matcher.group(1)))) : Optional.empty();
    }
}
