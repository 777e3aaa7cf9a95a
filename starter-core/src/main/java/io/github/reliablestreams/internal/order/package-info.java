/** The ordered feed, which lets one entry of each message key run at a time. */
@NullMarked
package io.github.reliablestreams.internal.order;

import org.jspecify.annotations.NullMarked;
