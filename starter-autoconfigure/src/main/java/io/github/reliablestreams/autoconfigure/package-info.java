/** Spring Boot's side of the library: the beans, and the conditions under which they are created. */
@NullMarked
package io.github.reliablestreams.autoconfigure;

import org.jspecify.annotations.NullMarked;
