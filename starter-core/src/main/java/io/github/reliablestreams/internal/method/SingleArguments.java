package io.github.reliablestreams.internal.method;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.BatchFailures;
import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.format.EntryReader;
import io.github.reliablestreams.internal.observe.Text;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.format.support.DefaultFormattingConversionService;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.messaging.handler.annotation.Headers;
import org.springframework.messaging.handler.annotation.ValueConstants;
import org.springframework.util.Assert;

/** The arguments of a method that takes one message: its payload, the message itself, and headers. */
final class SingleArguments implements Arguments {

    private static final ConversionService CONVERSIONS = new DefaultFormattingConversionService();

    private final ListenerMethod listener;
    private final List<Source> sources = new ArrayList<>();
    private final List<MethodParameter> payloadParameters = new ArrayList<>();

    private @Nullable Type payloadType;
    private boolean hasPayloadParameter;

    SingleArguments(ListenerMethod listener) {
        this.listener = listener;
        for (MethodParameter parameter : listener.parameters()) {
            sources.add(source(parameter));
        }
    }

    @Override
    public Type payloadType() {
        return payloadType != null ? payloadType : EntryReader.UNREAD;
    }

    @Override
    public @Nullable Object[] forCall(List<Decoded> messages, BatchFailures failures) {
        return (Object[]) messages.get(0).arguments();
    }

    @Override
    public Object forMessage(StreamMessage<Object> message, Fields fields) {
        @Nullable Object[] arguments = new Object[sources.size()];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = sources.get(i).get(message, fields);
        }
        return arguments;
    }

    /** Returns the parameters that need the payload decoded. */
    List<MethodParameter> payloadParameters() {
        return payloadParameters;
    }

    private Source source(MethodParameter parameter) {
        Type type = listener.parameterType(parameter.getParameterIndex());
        Header header = parameter.getParameterAnnotation(Header.class);
        if (header != null) {
            return header(parameter, type, header);
        }
        Class<?> raw = Generics.erase(type);
        if (parameter.hasParameterAnnotation(Headers.class)) {
            if (raw != Map.class
                    || !ResolvableType.forType(type).getGeneric(1).toClass().isAssignableFrom(String.class)) {
                throw listener.invalid(
                        "has a @Headers parameter that is not a Map of text.", "Declare it as Map<String, String>.");
            }
            return (message, fields) -> message.headers();
        }
        if (parameter.getParameterType() == DeadLetter.class && listener.takesDeadLetters()) {
            // LetterArguments fills it in.
            return (message, fields) -> null;
        }
        if (raw == StreamMessage.class) {
            Arguments.typeArgument(type).ifPresent(payload -> decodeTo(payload, parameter));
            return (message, fields) -> message;
        }
        Class<?> element =
                raw == List.class ? ResolvableType.forType(type).getGeneric(0).toClass() : Object.class;
        if (raw == BatchFailures.class
                || element == StreamMessage.class
                || (element == DeadLetter.class && listener.takesDeadLetters())) {
            throw listener.invalid(
                    "has the parameters of a batch method.",
                    listener.takesDeadLetters() ? "Take one letter at a time." : "Set the annotation's batch to true.");
        }
        checkIsPayload(listener, raw);
        if (hasPayloadParameter) {
            throw twoPayloads();
        }
        hasPayloadParameter = true;
        if (raw == Optional.class && listener.takesDeadLetters()) {
            decodeTo(Arguments.typeArgument(type).orElse(Object.class), parameter);
            return (message, fields) -> Optional.of(message.payload());
        }
        decodeTo(type, parameter);
        return (message, fields) -> message.payload();
    }

    static void checkIsPayload(ListenerMethod listener, Class<?> type) {
        if (type.getName().startsWith("org.springframework.messaging.")
                || type.getName().startsWith("org.springframework.data.redis.")) {
            throw listener.invalid(
                    "takes a " + type.getSimpleName() + ", which is not a payload.",
                    "Take the payload, or StreamMessage<T> for its id and headers too.");
        }
    }

    private void decodeTo(Type type, MethodParameter parameter) {
        if (payloadType != null && !payloadType.getTypeName().equals(type.getTypeName())) {
            throw twoPayloads();
        }
        payloadType = type;
        payloadParameters.add(parameter);
    }

    private ConfigurationException twoPayloads() {
        return listener.invalid(
                "has two parameters for the payload.", "Keep one, and mark parameters that are headers with @Header.");
    }

    private Source header(MethodParameter parameter, Type type, Header header) {
        String name =
                header.name().isEmpty() ? parameter.getParameterName() : listener.resolve("@Header", header.name());
        if (name == null) {
            throw listener.invalid(
                    "has a @Header with no name.", "Name the header in the annotation, or compile with -parameters.");
        }
        TypeDescriptor target =
                new TypeDescriptor(ResolvableType.forType(type), null, parameter.getParameterAnnotations());
        if (!CONVERSIONS.canConvert(TypeDescriptor.valueOf(String.class), target)) {
            throw listener.invalid(
                    "takes header " + Text.quote(name) + " as a " + target + ", which text can't be converted to.",
                    "Take it as a String.");
        }
        String fallback = header.defaultValue().equals(ValueConstants.DEFAULT_NONE)
                ? null
                : listener.resolve("@Header", header.defaultValue());
        boolean required = header.required() && !parameter.isOptional();
        // A primitive that is optional by itself has a default value in Kotlin, which null stands for.
        if (!header.required() && !parameter.isOptional() && fallback == null && target.isPrimitive()) {
            throw listener.invalid(
                    "takes the optional header " + Text.quote(name) + " as a primitive, which can't be null.",
                    "Use the wrapper type, or give the header a defaultValue.");
        }
        byte[] field = name.getBytes(UTF_8);
        return (message, fields) -> {
            byte[] value = fields.get(field);
            if (value != null && target.getType() == byte[].class) {
                return value.clone();
            }
            String text = value != null ? new String(value, UTF_8) : fallback;
            Object converted = text == null && target.isPrimitive() ? null : convert(name, text, target);
            Assert.isTrue(
                    converted != null || !required,
                    () -> "it lacks header " + Text.quote(name) + ". Send it, or declare it with required = false");
            return converted;
        };
    }

    private static @Nullable Object convert(String header, @Nullable String text, TypeDescriptor target) {
        try {
            return CONVERSIONS.convert(text, TypeDescriptor.valueOf(String.class), target);
        } catch (ConversionException unfit) {
            throw new IllegalArgumentException(
                    "its header " + Text.quote(header) + " is " + Text.quote(text) + ", which is no "
                            + target.getResolvableType(),
                    unfit);
        }
    }

    private interface Source {
        @Nullable
        Object get(StreamMessage<Object> message, Fields fields);
    }
}
