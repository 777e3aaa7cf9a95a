/** Reliable messaging on Redis Streams. This package is the whole public API. */
@NullMarked
package io.github.reliablestreams;

import org.jspecify.annotations.NullMarked;
