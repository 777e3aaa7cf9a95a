package io.github.reliablestreams;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/**
 * Wraps every handler run, on the handler's thread and outside its transaction. Declare beans of this type; they nest
 * in {@code @Order}. Throwing fails the attempt. Returning acknowledges the message, even without proceeding, unless
 * the interceptor has called {@link Chain#start()}.
 */
@FunctionalInterface
public interface DeliveryInterceptor {

    /** Handles one attempt at a message, usually by calling {@link Chain#proceed()} or {@link Chain#start()}. */
    void intercept(StreamMessage<?> message, Chain chain) throws Exception;

    /**
     * Handles one call of a batch listener. What suits one message, such as setting its tenant, is seldom right for a
     * batch, so an application with a batch listener doesn't start unless its interceptors override this.
     */
    default void interceptBatch(List<? extends StreamMessage<?>> messages, Chain chain) throws Exception {
        throw new UnsupportedOperationException(getClass().getName() + " does not intercept batches");
    }

    /** The remaining interceptors and the handler. */
    interface Chain {

        /** Returns the group that the message is delivered to. */
        String group();

        /** Runs the rest, and waits on this thread for an asynchronous handler, such as one that returns a {@code Mono}. */
        void proceed() throws Exception;

        /**
         * Runs the rest, and doesn't wait for an asynchronous handler. A {@code Mono} is subscribed to within this call,
         * so it captures this thread's context. The attempt lasts until the work has ended, and fails if the work fails
         * or the interceptor throws.
         *
         * <p>The default implementation, which serves test doubles, calls {@link #proceed()}.
         *
         * @return a stage that completes when the work has ended, with the work's failure if there is one, even that of
         *     a blocking handler. Its synchronous callbacks run before the acknowledgement, perhaps on an event loop.
         *     Nothing that is done with the stage changes the attempt's outcome.
         * @throws IllegalStateException if the interceptor has returned or has already called this method. After this
         *     method, {@code proceed()} is refused too.
         */
        default CompletionStage<Void> start() {
            try {
                proceed();
                return CompletableFuture.completedFuture(null);
            } catch (Throwable failure) {
                return CompletableFuture.failedFuture(failure);
            }
        }
    }
}
