package io.github.reliablestreams.internal.config;

import java.time.Duration;

/** How many messages a group's handlers may start in a period, over all of its instances. */
public record RateLimit(int messages, Duration period) {}
