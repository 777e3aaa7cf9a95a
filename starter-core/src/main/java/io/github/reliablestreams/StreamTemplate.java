package io.github.reliablestreams;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * Sends messages to Redis streams. Wherever a method takes a {@code message}, pass a payload or an
 * {@link OutgoingMessage}. Messages that one thread sends to one stream are stored in that order within each partition, unless they are
 * {@linkplain OutgoingMessage#delay(java.time.Duration) delayed} or wait for a commit.
 *
 * <p>A failed send ends in a {@link SendRejectedException} when the message is surely not stored, and in a
 * {@link SendUnconfirmedException} when it may be.
 */
public interface StreamTemplate {

    /** Sends a message, waits until it is stored, and returns its entry id. */
    String send(String stream, Object message);

    /**
     * Queues a message and returns the future of its entry id, which also carries any {@link SendException}. The call
     * itself waits only while the queue is full.
     */
    CompletableFuture<String> sendAsync(String stream, Object message);

    /**
     * Sends messages in order, many per round trip, and returns their entry ids. All are encoded and checked before the
     * first is sent. After a failure part of the way, {@link SendUnconfirmedException#confirmedIds()} tells how far it
     * got.
     */
    List<String> sendAll(String stream, Collection<?> messages);

    /** Sends a {@linkplain OutgoingMessage#ofFields flat entry} with these fields, and returns its id. */
    default String sendFields(String stream, Map<String, ?> fields) {
        return send(stream, OutgoingMessage.ofFields(fields));
    }

    /**
     * Encodes and checks a message now, and stores it in the current transaction's database. It is appended once the
     * transaction has committed, even after a crash or an outage of Redis. Outside a transaction it is sent at once.
     *
     * @return the future of its entry id, or of a ticket that begins with {@code outbox:} if this instance doesn't append
     *     it within the send timeout. The future fails if the transaction rolls back, and must not be awaited inside it.
     * @throws SendRejectedException if the message is unfit, or the transaction is of a kind that can't store it
     */
    CompletableFuture<String> sendAfterCommit(String stream, Object message);

    /**
     * Removes the delayed message that has a {@linkplain OutgoingMessage#scheduleId(String) schedule id}, and waits until
     * that is as durable as a send. It works on a full stream and a full server.
     *
     * @return true if the message was still waiting, so that no handler will see it. False if there is no such message,
     *     or its time has come.
     * @throws SendRejectedException if nothing was cancelled
     * @throws SendUnconfirmedException if the message may have been cancelled
     */
    boolean cancel(String stream, String scheduleId);

    /**
     * {@linkplain #cancel Cancels} a delayed message once the current transaction has committed. The cancellation takes the
     * way of {@link #sendAfterCommit}, and keeps its order among those messages.
     *
     * @return a future that completes when that of a message would. It can't tell whether the message was still waiting,
     *     since another instance may carry the cancellation out.
     * @throws SendRejectedException if the transaction is of a kind that can't store the cancellation
     */
    CompletableFuture<Void> cancelAfterCommit(String stream, String scheduleId);
}
