/** What operators see and do: statistics and their gauges, browsing, replay, and changes to a group. */
@NullMarked
package io.github.reliablestreams.internal.admin;

import org.jspecify.annotations.NullMarked;
