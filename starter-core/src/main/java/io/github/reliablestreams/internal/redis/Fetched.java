package io.github.reliablestreams.internal.redis;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one read or claim gave this consumer.
 *
 * @param skipped entries that it now owns too, but had no memory for
 * @param lost entries that were due, but are no longer in the stream
 * @param schedule the parked entries that remain, after a claim
 */
public record Fetched(
        List<Entry> entries,
        List<String> skipped,
        List<String> lost,
        @Nullable Schedule schedule) {}
