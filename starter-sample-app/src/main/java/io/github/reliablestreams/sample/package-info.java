/** An order shop that shows Reliable Streams at work. */
@NullMarked
package io.github.reliablestreams.sample;

import org.jspecify.annotations.NullMarked;
