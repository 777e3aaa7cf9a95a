package io.github.reliablestreams.autoconfigure.endpoint;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Settings of the {@code streams} endpoint, beside those that every endpoint has.
 *
 * @param showPayloads Whether to show messages' payloads, headers, keys and error text, all of which may hold personal
 *     data or secrets.
 */
@ConfigurationProperties("management.endpoint.streams")
record StreamsEndpointProperties(@DefaultValue("false") boolean showPayloads) {}
