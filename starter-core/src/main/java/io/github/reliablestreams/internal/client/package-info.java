/** Connections to Redis, and the commands and replies that pass over them. No other package uses Lettuce. */
@NullMarked
package io.github.reliablestreams.internal.client;

import org.jspecify.annotations.NullMarked;
