package io.github.reliablestreams.test;

import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.entry.Partitions;
import io.github.reliablestreams.internal.observe.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.Ordered;

/** The outermost interceptor. It records which handlers are running, and each group's last failure. */
final class Handlers implements DeliveryInterceptor, Ordered {

    private static final int FRAMES = 8;
    private static final Pattern CALLER_OF_HANDLERS =
            Pattern.compile("io\\.github\\.reliablestreams\\.internal\\.(method|container)\\.");

    private final Map<Thread, String> running = new ConcurrentHashMap<>();
    private final Map<List<String>, Throwable> lastFailures = new ConcurrentHashMap<>();

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }

    @Override
    public void intercept(StreamMessage<?> message, Chain chain) throws Exception {
        synchronized (this) {
            running.put(Thread.currentThread(), "entry " + message.id() + " of " + Text.quote(message.stream()));
        }
        try {
            chain.proceed();
        } catch (Exception | Error failure) {
            lastFailures.put(List.of(message.stream(), chain.group()), failure);
            throw failure;
        } finally {
            running.remove(Thread.currentThread());
        }
    }

    @Override
    public void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) throws Exception {
        intercept(messages.get(0), chain);
    }

    /** Does some work during which no handler starts. */
    synchronized void holdBack(Runnable work) {
        work.run();
    }

    boolean areIdle() {
        return running.isEmpty();
    }

    /** Says where each running handler is. */
    List<String> describeRunning() {
        return running.entrySet().stream()
                .map(run -> "A handler is still running, on " + run.getValue() + ":" + whereIs(run.getKey()))
                .toList();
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
}
