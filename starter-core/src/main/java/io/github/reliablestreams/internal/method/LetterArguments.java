package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.entry.Fields;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;

/** The arguments of a dead-letter method: those of the letter's message, and the {@link DeadLetter}. */
final class LetterArguments implements Arguments {

    private final SingleArguments ofMessage;
    private final List<MethodParameter> letterParameters;

    LetterArguments(ListenerMethod listener) {
        this.ofMessage = new SingleArguments(listener);
        this.letterParameters = listener.parameters().stream()
                .filter(parameter -> parameter.getParameterType() == DeadLetter.class)
                .toList();
    }

    @Override
    public Type payloadType() {
        return ofMessage.payloadType();
    }

    @Override
    public Object forMessage(StreamMessage<Object> message, Fields fields) {
        return ofMessage.forMessage(message, fields);
    }

    @Override
    public @Nullable Object[] forCall(List<Decoded> messages, BatchFailures failures) {
        return ((Taken) messages.get(0).arguments()).values();
    }

    static MethodRoute takerOf(List<Decoded> messages) {
        return ((Taken) messages.get(0).arguments()).method();
    }

    boolean isPayloadOptional() {
        return ofMessage.payloadParameters().stream().allMatch(LetterArguments::isNullable);
    }

    /** Takes a message that was not decoded, and leaves the payload's parameters empty. */
    Decoded withoutPayload(StreamMessage<Object> unread, Fields fields) {
        @Nullable Object[] values = (Object[]) forMessage(unread, fields);
        for (MethodParameter parameter : ofMessage.payloadParameters()) {
            values[parameter.getParameterIndex()] =
                    parameter.getParameterType() == Optional.class ? Optional.empty() : null;
        }
        return new Decoded(unread, values);
    }

    /** Adds the letter to its message's arguments, and notes which method they are for. */
    Decoded withLetter(Decoded decoded, DeadLetter letter, MethodRoute method) {
        @Nullable Object[] values = (Object[]) decoded.arguments();
        letterParameters.forEach(parameter -> values[parameter.getParameterIndex()] = letter);
        return new Decoded(decoded.message(), new Taken(method, values));
    }

    /** Spring 6.2 overlooks an annotation on the type, as JSpecify's is. */
    private static boolean isNullable(MethodParameter parameter) {
        return parameter.isOptional()
                || Arrays.stream(parameter.getParameter().getAnnotatedType().getAnnotations())
                        .anyMatch(annotation ->
                                annotation.annotationType().getSimpleName().equals("Nullable"));
    }

    @SuppressWarnings("ArrayRecordComponent") // A method takes an array.
    private record Taken(MethodRoute method, @Nullable Object[] values) {}
}
