/** Queues messages, appends them in batches and keeps their streams short. */
@NullMarked
package io.github.reliablestreams.internal.send;

import org.jspecify.annotations.NullMarked;
