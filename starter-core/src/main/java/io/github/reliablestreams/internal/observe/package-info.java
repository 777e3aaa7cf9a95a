/** Meters, and logging that stays bounded. */
@NullMarked
package io.github.reliablestreams.internal.observe;

import org.jspecify.annotations.NullMarked;
