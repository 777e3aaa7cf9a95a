/** How a message becomes the fields of an entry, and back. */
@NullMarked
package io.github.reliablestreams.internal.format;

import org.jspecify.annotations.NullMarked;
