/** The application's one clock, and the threads that all its listeners and senders share. */
@NullMarked
package io.github.reliablestreams.internal.runtime;

import org.jspecify.annotations.NullMarked;
