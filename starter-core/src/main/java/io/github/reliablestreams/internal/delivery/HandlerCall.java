package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeliveryInterceptor;
import io.github.reliablestreams.StreamMessage;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** One call of a handler, inside its interceptors, and the messages that it named as failed. */
final class HandlerCall implements BatchFailures {

    private static final String MISNAMED =
            "BatchFailures.add needs a cause and the very object that is in the handler's list, not a copy or an index";

    private final Subscription subscription;
    private final Route route;
    private final List<Decoded> messages;

    private volatile @Nullable Throwable @Nullable [] named;
    private volatile boolean misnamed;

    HandlerCall(Subscription subscription, Route route, List<Decoded> messages) {
        this.subscription = subscription;
        this.route = route;
        this.messages = messages;
    }

    void run() throws Exception {
        proceedFrom(0);
        // The handler may have swallowed the complaint, as on another thread, and some message has failed.
        Assert.isTrue(!misnamed, MISNAMED);
    }

    /** Returns why the handler named a message as failed, if it did. */
    @Nullable
    Throwable namedFailure(int index) {
        @Nullable Throwable[] causes = named;
        return causes == null ? null : causes[index];
    }

    /** Messages that decode to one shared object, such as an enum constant, can't be told apart, and all fail. */
    @Override
    public synchronized void add(Object message, Throwable cause) {

        @Nullable Throwable[] causes = named;
        causes = causes != null ? causes : new Throwable[messages.size()];
        boolean found = false;
        for (int i = 0; i < causes.length; i++) {
            if (isSame(message, messages.get(i).message())) {
                causes[i] = cause;
                found = true;
            }
        }
        if (!found || cause == null) {
            misnamed = true;
            throw new IllegalArgumentException(MISNAMED);
        }
        named = causes;
    }

    @SuppressWarnings("ReferenceEquality") // Two messages with equal payloads can end differently.
    private static boolean isSame(Object given, StreamMessage<Object> message) {
        return given == message || given == message.payload();
    }

    private void proceedFrom(int next) throws Exception {
        List<DeliveryInterceptor> interceptors = subscription.interceptors();
        if (next == interceptors.size()) {
            await(route.invoke(messages, this));
        } else if (subscription.batch()) {
            interceptors
                    .get(next)
                    .interceptBatch(messages.stream().map(Decoded::message).toList(), chainFrom(next + 1));
        } else {
            interceptors.get(next).intercept(messages.get(0).message(), chainFrom(next + 1));
        }
    }

    private static void await(@Nullable CompletionStage<?> stage) throws Exception {
        if (stage == null) {
            return;
        }
        CompletableFuture<?> future = stage.toCompletableFuture();
        try {
            future.get();
        } catch (ExecutionException failed) {
            throw Failure.causeOf(failed);
        } catch (InterruptedException timedOut) {
            future.cancel(true);
            throw timedOut;
        }
    }

    private DeliveryInterceptor.Chain chainFrom(int next) {
        return new DeliveryInterceptor.Chain() {
            @Override
            public String group() {
                return subscription.group();
            }

            @Override
            public void proceed() throws Exception {
                proceedFrom(next);
            }
        };
    }
}
