/** The container that owns all listeners, and starts and stops them. */
@NullMarked
package io.github.reliablestreams.internal.container;

import org.jspecify.annotations.NullMarked;
