package io.github.reliablestreams.test;

import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;

/** Waits for a condition on the test's own thread. */
final class Polling {

    private static final long INTERVAL_MILLIS = 10;

    private Polling() {}

    /** Tells whether the condition came true in time. It is tried at least once. */
    static boolean until(BooleanSupplier condition, Duration timeout) {
        Instant deadline = Instant.now().plus(timeout);
        while (!condition.getAsBoolean()) {
            if (Instant.now().isAfter(deadline)) {
                return false;
            }
            try {
                Thread.sleep(INTERVAL_MILLIS);
            } catch (InterruptedException interrupt) {
                Thread.currentThread().interrupt();
                throw new IllegalStateException("The test was interrupted while it waited for the streams", interrupt);
            }
        }
        return true;
    }
}
