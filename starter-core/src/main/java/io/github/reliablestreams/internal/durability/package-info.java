/** Makes sure that Redis keeps what was written: waits for replicas and the disk, and checks the server's settings. */
@NullMarked
package io.github.reliablestreams.internal.durability;

import org.jspecify.annotations.NullMarked;
