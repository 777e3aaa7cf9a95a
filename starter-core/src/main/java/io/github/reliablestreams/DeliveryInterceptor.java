package io.github.reliablestreams;

/**
 * Wraps every handler run, on the handler's thread and outside its transaction. Declare beans of this type; they nest
 * in {@code @Order}. Returning acknowledges the message, even without proceeding, and throwing fails the attempt.
 */
@FunctionalInterface
public interface DeliveryInterceptor {

    /** Handles one attempt at a message, usually by calling {@link Chain#proceed()}. */
    void intercept(StreamMessage<?> message, Chain chain) throws Exception;

    /** The remaining interceptors and the handler. */
    interface Chain {

        /** Returns the group that the message is delivered to. */
        String group();

        /** Runs the rest, and waits for a {@code CompletionStage} that the handler returns. */
        void proceed() throws Exception;
    }
}
