/** Stream entries and their parts, as plain values. */
@NullMarked
package io.github.reliablestreams.internal.entry;

import org.jspecify.annotations.NullMarked;
