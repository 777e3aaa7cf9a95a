/** What feeds, gate, attempt and settler pass between them and share. */
@NullMarked
package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.NullMarked;
