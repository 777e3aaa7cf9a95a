package io.github.reliablestreams.internal.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a send may take, and what has to hold it before it counts as stored.
 *
 * @param waitForReplicas how many replicas must confirm, or {@code null} to go by those that the primary has
 */
public record SendSettings(Duration timeout, @Nullable Integer waitForReplicas, boolean waitForAof) {}
