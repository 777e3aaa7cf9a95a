/** One message's steps: decode, check the idempotency key, invoke, choose an outcome, settle. */
@NullMarked
package io.github.reliablestreams.internal.delivery;

import org.jspecify.annotations.NullMarked;
