package io.github.reliablestreams;

import java.util.List;

/**
 * Wraps every handler run, on the handler's thread and outside its transaction. Declare beans of this type; they nest
 * in {@code @Order}. Returning acknowledges the message, even without proceeding, and throwing fails the attempt.
 */
@FunctionalInterface
public interface DeliveryInterceptor {

    /** Handles one attempt at a message, usually by calling {@link Chain#proceed()}. */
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

        /** Runs the rest, and waits for a {@code CompletionStage} that the handler returns. */
        void proceed() throws Exception;
    }
}
