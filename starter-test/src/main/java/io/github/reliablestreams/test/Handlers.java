package io.github.reliablestreams.test;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.Ordered;

/** The outermost interceptor. It records which handlers are running, and each group's last failure. */
final class Handlers implements DeliveryInterceptor, Ordered {

    private static final int FRAMES = 8;
    private static final int MOST_DESCRIBED = 20;
    private static final Pattern CALLER_OF_HANDLERS =
            Pattern.compile("io\\.github\\.reliablestreams\\.internal\\.(method|container)\\.");

    private final Set<Run> running = ConcurrentHashMap.newKeySet();
    private final Map<List<String>, Throwable> lastFailures = new ConcurrentHashMap<>();

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void intercept(StreamMessage<?> message, Chain chain) {
        Run run = new Run(message);
        synchronized (this) {
            running.add(run);
        }
        chain.start().handle((nothing, failure) -> {
            if (failure != null) {
                lastFailures.put(List.of(message.stream(), chain.group()), failure);
            }
            return running.remove(run);
        });
        run.thread = null;
    }

    @Override
    public void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) {
        intercept(messages.get(0), chain);
    }

    /** Does some work during which no handler starts. */
    synchronized void holdBack(Runnable work) {
        work.run();
    }

    boolean areIdle() {
        return running.isEmpty();
    }

    /** Says where the running handlers are. There can be thousands, so all but the first few are only counted. */
    List<String> describeRunning() {
        List<Run> runs = List.copyOf(running);
        List<String> lines = new ArrayList<>();
        runs.stream().limit(MOST_DESCRIBED).forEach(run -> lines.add(run.describe()));
        if (runs.size() > lines.size()) {
            lines.add((runs.size() - lines.size()) + " more are still running.");
        }
        return lines;
    }

    /** Returns the last failure on the first of a listener's partitions that has had one. */
    Optional<Throwable> lastFailure(Subscription listener) {
        return new Partitions(listener.stream(), listener.partitions())
                .keys().stream()
                        .flatMap(key -> Stream.ofNullable(lastFailures.get(List.of(key, listener.group()))))
                        .findFirst();
    }

    void forgetFailures() {
        lastFailures.clear();
    }

    /** Shows the call that the thread waits in, and the application's frames that led there. */
    private static String whereIs(Thread thread) {
        List<StackTraceElement> frames = List.of(thread.getStackTrace());
        long inJdk = frames.stream()
                .takeWhile(frame -> frame.getModuleName() != null)
                .count();
        return frames.stream()
                .skip(Math.max(inJdk - 1, 0))
                .takeWhile(frame ->
                        !CALLER_OF_HANDLERS.matcher(frame.getClassName()).lookingAt())
                .filter(frame -> !frame.getClassName().contains(".reflect."))
                .limit(FRAMES)
                .map(frame -> "\n      at %s.%s(%s:%d)"
                        .formatted(
                                frame.getClassName(),
                                frame.getMethodName(),
                                frame.getFileName(),
                                frame.getLineNumber()))
                .collect(Collectors.joining());
    }

    private static final class Run {

        private final StreamMessage<?> message;

        /** Null once an asynchronous handler has left the thread that called it. */
        private volatile @Nullable Thread thread = Thread.currentThread();

        Run(StreamMessage<?> message) {
            this.message = message;
        }

        String describe() {
            Thread caller = thread;
            return "A handler is still running, on entry " + message.id() + " of " + Text.quote(message.stream()) + ":"
                    + (caller == null ? " its Mono, coroutine or future has not completed." : whereIs(caller));
        }
    }
}
