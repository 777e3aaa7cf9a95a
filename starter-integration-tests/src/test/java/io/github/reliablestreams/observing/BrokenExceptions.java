package io.github.reliablestreams.observing;

import io.github.reliablestreams.RetryAfterException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Exceptions whose own methods misbehave. */
@SuppressWarnings({"serial", "OverrideThrowableToString", "ToStringReturnsNull", "UnsynchronizedOverridesSynchronized"})
final class BrokenExceptions {

    static final Map<String, Supplier<RuntimeException>> BY_NAME = Map.ofEntries(
            Map.entry("recursive message", () -> new RuntimeException() {
                @Override
                public String getMessage() {
                    return "in " + this;
                }
            }),
            Map.entry("message throws an error", () -> new RuntimeException() {
                @Override
                public String getMessage() {
                    throw new NoClassDefFoundError("Messages");
                }
            }),
            Map.entry("message throws when asked again", () -> new RuntimeException() {
                private final AtomicInteger calls = new AtomicInteger();

                @Override
                public String getMessage() {
                    if (calls.incrementAndGet() > 3) {
                        throw new AssertionError("closed");
                    }
                    return "open";
                }
            }),
            Map.entry("huge localized message", () -> new RuntimeException() {
                @Override
                public String getLocalizedMessage() {
                    return "x".repeat(2 << 20);
                }
            }),
            Map.entry("huge message", () -> new IllegalStateException("x".repeat(20 << 20))),
            Map.entry("huge cause", () -> new IllegalStateException("short", new Error("x".repeat(2 << 20)))),
            Map.entry("null text", () -> new RuntimeException() {
                @Override
                public String toString() {
                    return null;
                }
            }),
            Map.entry("cause throws", () -> new RuntimeException() {
                @Override
                public Throwable getCause() {
                    throw new AssertionError("no cause");
                }
            }),
            Map.entry("endless causes", Endless::new),
            Map.entry("circular causes", () -> {
                RuntimeException first = new IllegalStateException("first");
                first.initCause(new IllegalStateException("second", first));
                return first;
            }),
            Map.entry("null stack", () -> new RuntimeException() {
                @Override
                public StackTraceElement[] getStackTrace() {
                    return null;
                }
            }),
            Map.entry("huge stack", () -> {
                RuntimeException deep = new IllegalStateException("deep");
                StackTraceElement frame = deep.getStackTrace()[0];
                deep.setStackTrace(
                        IntStream.range(0, 50_000).mapToObj(i -> frame).toArray(StackTraceElement[]::new));
                return deep;
            }),
            Map.entry("printing throws", () -> new RuntimeException() {
                @Override
                public void printStackTrace(PrintWriter writer) {
                    throw new AssertionError("no printer");
                }
            }),
            Map.entry("broken and many suppressed", () -> {
                RuntimeException outer = new IllegalStateException("outer");
                outer.addSuppressed(new Endless());
                IntStream.range(0, 5000).forEach(i -> outer.addSuppressed(new Error("number " + i)));
                return outer;
            }),
            Map.entry("null delay", () -> retryAfter(() -> null)),
            Map.entry("delay throws", () -> retryAfter(() -> List.<Duration>of().get(0))),
            Map.entry("endless delay", () -> retryAfter(() -> Duration.ofSeconds(Long.MAX_VALUE))),
            Map.entry("negative delay", () -> retryAfter(() -> Duration.ofDays(-100_000))));

    private BrokenExceptions() {}

    private static RuntimeException retryAfter(Supplier<Duration> delay) {
        return new RetryAfterException(Duration.ZERO) {
            @Override
            public Duration delay() {
                return delay.get();
            }
        };
    }

    private static final class Endless extends RuntimeException {

        @Override
        public Throwable getCause() {
            return new Endless();
        }
    }
}
