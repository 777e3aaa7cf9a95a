/** The settler: writes outcomes to Redis in batches. */
@NullMarked
package io.github.reliablestreams.internal.settle;

import org.jspecify.annotations.NullMarked;
