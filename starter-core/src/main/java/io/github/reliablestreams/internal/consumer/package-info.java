/** A running listener: what it fetches, who runs it, and the leases on what it holds. */
@NullMarked
package io.github.reliablestreams.internal.consumer;

import org.jspecify.annotations.NullMarked;
