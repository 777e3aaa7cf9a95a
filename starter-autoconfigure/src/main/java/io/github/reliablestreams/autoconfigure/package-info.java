/** Spring Boot's side of the library: the {@code reliable-streams.*} properties and the beans. */
@NullMarked
package io.github.reliablestreams.autoconfigure;

import org.jspecify.annotations.NullMarked;
