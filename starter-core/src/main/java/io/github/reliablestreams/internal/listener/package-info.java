/** Puts a listener's feeds, gate, attempt and settlers together, and starts and stops them. */
@NullMarked
package io.github.reliablestreams.internal.listener;

import org.jspecify.annotations.NullMarked;
