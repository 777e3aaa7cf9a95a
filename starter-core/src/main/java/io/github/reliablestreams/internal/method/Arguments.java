package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.entry.Fields;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;

/** Works out at start-up where a method's arguments come from, so that a delivery only has to fetch them. */
interface Arguments {

    static Arguments of(ListenerMethod listener) {
        if (listener.takesDeadLetters()) {
            return new LetterArguments(listener);
        }
        return listener.batch() ? new BatchArguments(listener) : new SingleArguments(listener);
    }

    /** Returns the type to decode to: {@link EntryReader#UNREAD} if no parameter asks for one. */
    Type payloadType();

    /** Returns one message's share of the arguments, or throws if it lacks something. */
    Object forMessage(StreamMessage<Object> message, Fields fields);

    @Nullable
    Object[] forCall(List<Decoded> messages, BatchFailures failures);

    /** Returns the first type argument, as the {@code T} of {@code List<T>}, unless it is missing or unbounded. */
    static Optional<Type> typeArgument(Type type) {
        return type instanceof ParameterizedType generic
                        && ResolvableType.forType(type).getGeneric(0).resolve() != null
                ? Optional.of(generic.getActualTypeArguments()[0])
                : Optional.empty();
    }
}
