package io.github.reliablestreams;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.core.annotation.AliasFor;

/**
 * Calls a bean's method, at least once, for each message that one group has dead-lettered. The letter stays in
 * {@code <stream>:dlq}, so it can still be replayed.
 *
 * <pre>{@code
 * @DeadLetterListener(stream = "orders", group = "billing")
 * void failed(OrderPlaced order, DeadLetter letter) { ... }
 * }</pre>
 *
 * <p>The method may take a {@link DeadLetter}, and whatever a {@link StreamListener} method takes for one message. A
 * letter whose payload doesn't decode goes to a method whose payload is {@code @Nullable}, or else to one that takes only
 * the {@code DeadLetter}. If the method throws, it is called again until it returns or the letter is replayed or deleted.
 * Attributes may hold <code>${...}</code> placeholders.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@StreamListener
public @interface DeadLetterListener {

    /** Alias for {@link #stream()}. */
    @AliasFor(annotation = StreamListener.class, attribute = "stream")
    String[] value() default {};

    /** The stream on which the messages failed, without {@code :dlq}. */
    @AliasFor(annotation = StreamListener.class)
    String[] stream() default {};

    /** The group that gave the messages up. Defaults to {@code spring.application.name}. */
    @AliasFor(annotation = StreamListener.class)
    String group() default "";

    /** The name under {@code reliable-streams.listeners}. Defaults to {@code <stream>-<group>-dead-letters}. */
    @AliasFor(annotation = StreamListener.class)
    String id() default "";

    /** The message types that this method takes, as for {@link StreamListener#type()}. */
    @AliasFor(annotation = StreamListener.class)
    String[] type() default {};
}
