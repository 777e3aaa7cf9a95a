/** Background tasks that have a thread only while they work. */
@NullMarked
package io.github.reliablestreams.internal.task;

import org.jspecify.annotations.NullMarked;
