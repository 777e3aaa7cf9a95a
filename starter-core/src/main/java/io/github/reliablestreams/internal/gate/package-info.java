/** The gate: how much a listener may fetch, what may start, and the workers that run it. */
@NullMarked
package io.github.reliablestreams.internal.gate;

import org.jspecify.annotations.NullMarked;
