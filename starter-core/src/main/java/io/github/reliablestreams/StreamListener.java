package io.github.reliablestreams;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Repeatable;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Calls a bean's method for each message of a Redis stream. Returning acknowledges the message. Throwing retries it
 * with backoff and, after the last attempt, moves it to {@code <stream>:dlq}.
 *
 * <pre>{@code
 * @StreamListener(stream = "orders", group = "billing", idempotencyKey = "payload.orderId")
 * void charge(OrderPlaced order) { ... }
 * }</pre>
 *
 * <p>The method takes the payload or a {@link StreamMessage}, and any {@code @Header} or {@code @Headers} parameters.
 * It returns {@code void}, or a {@code Mono} or {@link java.util.concurrent.CompletionStage} whose completion counts, or
 * it is a Kotlin {@code suspend} function. Attributes may hold <code>${...}</code> placeholders.
 */
@Documented
@Repeatable(StreamListeners.class)
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface StreamListener {

    /** Alias for {@link #stream()}. */
    @AliasFor("stream")
    String[] value() default {};

    /**
     * The stream's Redis key, exactly as written. With several keys, the method listens on each stream as if it had an
     * annotation for each, so {@link #concurrency()} and all other limits apply to each stream separately.
     */
    @AliasFor("value")
    String[] stream() default {};

    /** The consumer group, created if missing. Defaults to {@code spring.application.name}. */
    String group() default "";

    /**
     * The name under {@code reliable-streams.listeners}. Defaults to {@code <stream>-<group>} or {@code
     * <stream>-broadcast}. An id that is given for several streams configures, starts and stops them together.
     */
    String id() default "";

    /** How many handlers run at once on this instance. The listener's own property overrides it. */
    String concurrency() default "";

    /**
     * The message types that this method takes, or {@code "*"} for all that no other method takes. Methods on one stream
     * and group form one listener and split its messages by type.
     *
     * <p>By default, a method with a record or bean payload takes the types that are named after that class or one of its
     * sealed or {@code @JsonSubTypes} subtypes. Any other method takes the rest, as does one on a stream that sets
     * {@code type-field}. A message with no type goes to the method with no type, if there is just one.
     */
    String[] type() default {};

    /**
     * Whether the listener acknowledges a message whose type none of its methods takes, instead of retrying and then
     * dead-lettering it. The listener's own property {@code ignore-unmatched} overrides it.
     */
    boolean ignoreUnmatched() default false;

    /**
     * A SpEL expression over {@code payload}, {@code headers}, {@code key}, {@code type}, {@code id}, {@code stream} and
     * the sender's {@code idempotencyKey}. The method succeeds once per stream, group, message type and value.
     */
    String idempotencyKey() default "";

    /**
     * Whether the method takes a {@code List} of payloads or of {@link StreamMessage}: up to {@code max-batch-size} that
     * are at hand. It may name failed ones through a {@link BatchFailures} parameter. If it throws, each message is
     * retried in a list of its own.
     */
    boolean batch() default false;

    /**
     * Whether a message starts only after the one before it with the same {@link OutgoingMessage#key(String) key} has
     * succeeded or been dead-lettered, across instances and retries. Other keys run in parallel. Messages with no key
     * count as one key.
     */
    boolean ordered() default false;

    /**
     * Whether every running instance gets every new message. There is no group, so there are no retries, dead letters
     * or acknowledgements, and an instance misses what is sent while it is stopped.
     */
    boolean broadcast() default false;
}
