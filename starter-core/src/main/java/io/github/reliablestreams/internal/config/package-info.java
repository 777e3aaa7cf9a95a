/** The settings that the engine runs on, already merged and checked. */
@NullMarked
package io.github.reliablestreams.internal.config;

import org.jspecify.annotations.NullMarked;
