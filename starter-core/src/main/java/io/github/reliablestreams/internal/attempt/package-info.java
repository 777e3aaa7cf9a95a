/** The attempt: from an entry's decoding to its outcome. It alone calls the application's code. */
@NullMarked
package io.github.reliablestreams.internal.attempt;

import org.jspecify.annotations.NullMarked;
