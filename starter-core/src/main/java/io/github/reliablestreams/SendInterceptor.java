package io.github.reliablestreams;

/**
 * Sees every message that {@link StreamTemplate} is given, on the caller's thread and before the message is encoded.
 * Declare beans of this type to add headers, such as a tenant's. They run in {@code @Order}.
 */
@FunctionalInterface
public interface SendInterceptor {

    /** Returns the message to send, such as {@code message.header(...)}. An exception rejects the send. */
    OutgoingMessage intercept(String stream, OutgoingMessage message);
}
