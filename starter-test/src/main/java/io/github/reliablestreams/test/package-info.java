/** A real Redis for tests: see {@link io.github.reliablestreams.test.RedisServer}. */
@NullMarked
package io.github.reliablestreams.test;

import org.jspecify.annotations.NullMarked;
