/** What the library keeps in Redis: the key names, the Lua scripts, and a store for each kind of data. */
@NullMarked
package io.github.reliablestreams.internal.store;

import org.jspecify.annotations.NullMarked;
