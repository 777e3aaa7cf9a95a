package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.format.KotlinClasses;
import io.github.reliablestreams.internal.observe.ExceptionSnapshot;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.validation.SmartValidator;

/** Decodes entries for one annotated method, and calls it. */
final class MethodRoute implements Route {

    private final ListenerMethod listener;
    private final Invoker method;
    private final EntryReader reader;
    private final Arguments arguments;
    private final @Nullable PayloadValidation validation;
    private final @Nullable KeyExpression idempotencyKey;
    private final TransactionalMethods.Caller caller;
    private final Type payloadType;
    private final PayloadClasses payloadClasses;
    private final Map<String, Type> subtypes;

    MethodRoute(
            ListenerMethod listener,
            EntryReader reader,
            Supplier<Optional<SmartValidator>> validator,
            TransactionalMethods.Caller caller) {
        this.caller = caller;
        this.listener = listener;
        this.method = Invoker.of(listener);
        this.reader = reader;
        this.arguments = Arguments.of(listener);
        this.validation = PayloadValidation.of(listener, validator);
        Type declared = arguments.payloadType();
        this.idempotencyKey = listener.idempotencyKey()
                .map(source -> new KeyExpression(source, listener, declared))
                .orElse(null);
        boolean keyReadsPayload = idempotencyKey != null && idempotencyKey.readsIntoPayload();
        this.payloadType = declared == EntryReader.UNREAD && keyReadsPayload ? Object.class : declared;
        this.payloadClasses = new PayloadClasses(declared);
        Map<String, Type> declaredSubtypes = payloadClasses.subtypes();
        this.subtypes = declaredSubtypes.isEmpty() || reader.choosesOwnSubtype(declared) ? Map.of() : declaredSubtypes;
        checkKotlinModule(payloadType);
        subtypes.values().forEach(this::checkKotlinModule);
        if (isReactive()) {
            Publishers.propagateContext(listener.placeholders());
        }
    }

    ListenerMethod listener() {
        return listener;
    }

    Arguments arguments() {
        return arguments;
    }

    PayloadClasses payloadClasses() {
        return payloadClasses;
    }

    @Override
    public boolean hasIdempotencyKey() {
        return idempotencyKey != null;
    }

    @Override
    public boolean isReactive() {
        return Results.isReactive(listener.method());
    }

    @Override
    public Decoded decode(String streamKey, Entry entry) {
        Decoded decoded;
        try {
            StreamMessage<Object> message = reader.read(streamKey, entry, payloadTypeOf(entry));
            decoded = new Decoded(message, arguments.forMessage(message, entry.fields()));
        } catch (RuntimeException | StackOverflowError undecodable) {
            String reason = ExceptionSnapshot.of(undecodable).message();
            throw new Failure(Failure.Kind.DECODING, "The entry can't be decoded: " + reason, undecodable);
        }
        if (validation != null) {
            validation.check(decoded.message().payload());
        }
        return decoded;
    }

    @Override
    public String idempotencyKey(StreamMessage<?> message) {
        return requireNonNull(idempotencyKey).evaluate(message);
    }

    @Override
    public @Nullable CompletionStage<?> invoke(Call call) throws Exception {
        return Results.stageOf(caller.call(call, arguments, method));
    }

    private void checkKotlinModule(Type type) {
        reader.unreadableKotlinClass(type).ifPresent(unreadable -> {
            throw listener.invalid(
                    "takes the Kotlin class " + unreadable.getName()
                            + ", but the mapper lacks Jackson's Kotlin module.",
                    "Add the dependency " + KotlinClasses.MODULE
                            + ". If you build the mapper yourself, register its KotlinModule.");
        });
    }

    private Type payloadTypeOf(Entry entry) {
        return subtypes.isEmpty() ? payloadType : subtypes.getOrDefault(reader.type(entry.fields()), payloadType);
    }
}
