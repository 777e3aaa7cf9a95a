/** Connections, key names, commands and Lua. No other package knows any of them. */
@NullMarked
package io.github.reliablestreams.internal.redis;

import org.jspecify.annotations.NullMarked;
