/** The feeds: where a listener's entries come from. */
@NullMarked
package io.github.reliablestreams.internal.feed;

import org.jspecify.annotations.NullMarked;
