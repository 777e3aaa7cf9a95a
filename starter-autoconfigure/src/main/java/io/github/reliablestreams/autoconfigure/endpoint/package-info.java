/** The Actuator endpoint {@code streams} and the dashboard under it. */
@NullMarked
package io.github.reliablestreams.autoconfigure.endpoint;

import org.jspecify.annotations.NullMarked;
