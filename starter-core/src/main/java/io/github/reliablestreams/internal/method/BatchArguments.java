package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.format.EntryReader;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of a batch method: a list of payloads or of messages and, if it likes, {@link BatchFailures}. */
final class BatchArguments implements Arguments {

    private static final String FIX =
            "Take one List<YourPayload> or List<StreamMessage<YourPayload>>, which has the headers too, and optionally BatchFailures.";

    private final int count;
    private final int listAt;
    private final boolean takesMessages;
    private final Type payloadType;

    BatchArguments(ListenerMethod listener) {
        List<Class<?>> types = IntStream.range(0, listener.parameters().size())
                .<Class<?>>mapToObj(i -> Generics.erase(listener.parameterType(i)))
                .toList();
        this.count = types.size();
        this.listAt = types.indexOf(List.class);
        if (listAt < 0 || count != (types.contains(BatchFailures.class) ? 2 : 1)) {
            throw listener.invalid("has batch = true, but not the parameters of a batch method.", FIX);
        }
        Type element = Arguments.typeArgument(listener.parameterType(listAt))
                .orElseThrow(() -> listener.invalid("takes a List that doesn't say what it holds.", FIX));
        Class<?> raw = Generics.erase(element);
        this.takesMessages = raw == StreamMessage.class;
        this.payloadType = takesMessages ? Arguments.typeArgument(element).orElse(EntryReader.UNREAD) : element;
        SingleArguments.checkIsPayload(listener, raw);
    }

    @Override
    public Type payloadType() {
        return payloadType;
    }

    @Override
    public Object forMessage(StreamMessage<Object> message, Fields fields) {
        return takesMessages ? message : message.payload();
    }

    @Override
    public @Nullable Object[] forCall(List<Decoded> messages, BatchFailures failures) {
        List<Object> elements = new ArrayList<>(messages.size());
        messages.forEach(decoded -> elements.add(decoded.arguments()));
        @Nullable Object[] arguments = new Object[count];
        Arrays.fill(arguments, failures);
        arguments[listAt] = elements;
        return arguments;
    }
}
