package io.github.reliablestreams;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.MergedAnnotation;
import org.springframework.util.Assert;

/**
 * Describes a listener that is {@linkplain StreamListenerRegistry#register registered} at run time. It has the options
 * of {@link StreamListener}, and follows the same rules, except that its text is used as it is, with no placeholders.
 *
 * <pre>{@code
 * registry.register(ListenerDefinition.of("tenant:" + id, "billing", OrderPlaced.class, this::charge).ordered());
 * }</pre>
 *
 * <p>A definition is immutable: each option returns a changed copy. A null group stands for {@code
 * spring.application.name}, or for no group if the listener is a {@linkplain #broadcast() broadcast} listener.
 */
public final class ListenerDefinition {

    private final Object handler;
    private final ResolvableType handlerType;
    private final Map<String, Object> attributes;

    private ListenerDefinition(Object handler, ResolvableType handlerType, Map<String, Object> attributes) {
        this.handler = handler;
        this.handlerType = handlerType;
        this.attributes = attributes;
    }

    /** Handles each message's payload. For a handler that returns before its work is done, use {@link #ofAsync}. */
    public static <T> ListenerDefinition of(
            String stream, @Nullable String group, Class<T> payload, Handler<T> handler) {
        return create(stream, group, handler, Handler.class, typeOf(payload));
    }

    /** Handles each message, with its id and headers. */
    public static <T> ListenerDefinition ofMessages(
            String stream, @Nullable String group, Class<T> payload, Handler<StreamMessage<T>> handler) {
        ResolvableType message = ResolvableType.forClassWithGenerics(StreamMessage.class, typeOf(payload));
        return create(stream, group, handler, Handler.class, message);
    }

    /** Handles messages in {@linkplain StreamListener#batch() batches}. */
    public static <T> ListenerDefinition ofBatches(
            String stream, @Nullable String group, Class<T> payload, BatchHandler<T> handler) {
        return create(stream, group, handler, BatchHandler.class, typeOf(payload))
                .with("batch", true);
    }

    /** Handles each message asynchronously. A message is acknowledged when its stage completes. */
    public static <T> ListenerDefinition ofAsync(
            String stream, @Nullable String group, Class<T> payload, AsyncHandler<T> handler) {
        return create(stream, group, handler, AsyncHandler.class, typeOf(payload));
    }

    /** Listens on these streams too. The definition then needs an {@link #id}. */
    public ListenerDefinition alsoOn(String... streams) {
        return with(
                "stream",
                Stream.concat(Stream.of(options().stream()), Stream.of(texts("stream", streams)))
                        .toArray(String[]::new));
    }

    /** Sets the {@linkplain StreamListener#id() id}, in place of {@code <stream>-<group>}. */
    public ListenerDefinition id(String id) {
        return with("id", text("id", id));
    }

    /** Sets how many handlers run at once on this instance. The listener's own property overrides it. */
    public ListenerDefinition concurrency(int concurrency) {
        return with("concurrency", Integer.toString(concurrency));
    }

    /** Sets the {@linkplain StreamListener#type() message types} that the handler takes, or {@code "*"} for all. */
    public ListenerDefinition type(String... types) {
        return with("type", texts("type", types));
    }

    /** Sets the {@linkplain StreamListener#idempotencyKey() expression} that identifies duplicates. */
    public ListenerDefinition idempotencyKey(String expression) {
        return with("idempotencyKey", text("idempotencyKey", expression));
    }

    /** Runs the messages of each message key {@linkplain StreamListener#ordered() in order}. */
    public ListenerDefinition ordered() {
        return with("ordered", true);
    }

    /** Gives {@linkplain StreamListener#broadcast() every instance} every new message. The group must be null. */
    public ListenerDefinition broadcast() {
        return with("broadcast", true);
    }

    /** {@linkplain StreamListener#ignoreUnmatched() Skips} the messages whose type the handler doesn't take. */
    public ListenerDefinition ignoreUnmatched() {
        return with("ignoreUnmatched", true);
    }

    /** For the starter's own use. Returns the options, as the annotation that would have them. */
    public StreamListener options() {
        return MergedAnnotation.of(StreamListener.class, attributes).synthesize();
    }

    /** For the starter's own use. */
    public Object handler() {
        return handler;
    }

    /** For the starter's own use. Returns the handler's interface with its type argument, such as {@code Handler<OrderPlaced>}. */
    public ResolvableType handlerType() {
        return handlerType;
    }

    private static ListenerDefinition create(
            String stream, @Nullable String group, Object handler, Class<?> shape, ResolvableType argument) {
        Assert.notNull(handler, "A listener's handler must not be null");
        return new ListenerDefinition(
                handler,
                ResolvableType.forClassWithGenerics(shape, argument),
                Map.of("stream", texts("stream", stream), "group", group == null ? "" : text("group", group)));
    }

    private ListenerDefinition with(String attribute, Object value) {
        Map<String, Object> changed = new HashMap<>(attributes);
        changed.put(attribute, value);
        return new ListenerDefinition(handler, handlerType, changed);
    }

    private static ResolvableType typeOf(Class<?> payload) {
        Assert.notNull(payload, "A listener's payload class must not be null");
        return ResolvableType.forClass(payload);
    }

    private static String[] texts(String attribute, String... values) {
        return Stream.of(values).map(value -> text(attribute, value)).toArray(String[]::new);
    }

    private static String text(String attribute, String value) {
        Assert.hasText(value, () -> "A listener's " + attribute + " must not be blank");
        return value;
    }

    /**
     * Handles one payload or message. Returning acknowledges the message, and throwing retries it. It is never serialized:
     * being {@code Serializable} lets the registry refuse a reference to a method that returns before its work is done.
     */
    @FunctionalInterface
    public interface Handler<T> extends Serializable {
        void handle(T message) throws Exception;
    }

    /** Handles a list of messages, and may name those that failed. */
    @FunctionalInterface
    public interface BatchHandler<T> extends Serializable {
        void handle(List<StreamMessage<T>> messages, BatchFailures failures) throws Exception;
    }

    /** Begins to handle one message, and returns the stage that completes when the work is done. */
    @FunctionalInterface
    public interface AsyncHandler<T> {
        CompletionStage<?> handle(StreamMessage<T> message) throws Exception;
    }
}
