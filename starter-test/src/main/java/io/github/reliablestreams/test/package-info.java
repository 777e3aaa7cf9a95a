/**
 * The test kit. {@link io.github.reliablestreams.test.AutoConfigureTestStreams} sets a Spring test up, and
 * {@link io.github.reliablestreams.test.RedisServer} is a real Redis for any other test.
 */
@NullMarked
package io.github.reliablestreams.test;

import org.jspecify.annotations.NullMarked;
