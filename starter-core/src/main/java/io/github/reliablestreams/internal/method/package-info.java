/** Turns annotated methods into listeners. */
@NullMarked
package io.github.reliablestreams.internal.method;

import org.jspecify.annotations.NullMarked;
