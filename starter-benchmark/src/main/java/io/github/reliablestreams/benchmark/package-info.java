/** Measures the starter beside its peers, in one run. */
@NullMarked
package io.github.reliablestreams.benchmark;

import org.jspecify.annotations.NullMarked;
