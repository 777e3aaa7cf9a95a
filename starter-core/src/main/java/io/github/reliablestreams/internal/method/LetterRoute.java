package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.StreamMessage;
import io.github.reliablestreams.internal.admin.Letter;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.delivery.Decoded;
import io.github.reliablestreams.internal.delivery.Failure;
import io.github.reliablestreams.internal.delivery.Failure.Kind;
import io.github.reliablestreams.internal.delivery.Route;
import io.github.reliablestreams.internal.delivery.Routes;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.format.EntryReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a dead letter apart, and gives its message to a method.
 *
 * @param methods the method for the letter's type, and then the one that takes the rest, in case the first can't decode
 */
record LetterRoute(List<MethodRoute> methods, EntryReader reader, StreamSettings settings) implements Route {

    /** The group didn't decode such a message either. If it could, then failing to decode is the method's own mistake. */
    private static final List<String> BAD_MESSAGES = Stream.of(
                    Kind.DECODING, Kind.VALIDATION, Kind.UNMATCHED, Kind.TOO_LARGE, Kind.CRASH)
            .map(Kind::storedName)
            .toList();

    /** Puts a letter route before each of a listener's methods. */
    static Routes around(Routes plain, EntryReader reader, StreamSettings settings) {
        Map<Route, Route> made = new HashMap<>();
        Function<Route, Route> wrap = route -> made.computeIfAbsent(route, same -> {
            Stream<Route> methods = Stream.of(route, plain.otherTypes()).filter(Objects::nonNull);
            return new LetterRoute(
                    methods.distinct().map(MethodRoute.class::cast).toList(), reader, settings);
        });
        Map<String, Route> byType = new HashMap<>();
        plain.byType().forEach((type, route) -> byType.put(type, wrap.apply(route)));
        return new Routes(
                Map.copyOf(byType),
                plain.otherTypes() == null ? null : wrap.apply(plain.otherTypes()),
                plain.noType() == null ? null : wrap.apply(plain.noType()),
                plain.selectsByClass());
    }

    @Override
    public @Nullable Decoded decode(String streamKey, Entry entry) {
        Letter stored = Letter.of(EntryId.parse(entry.id()), entry.fields());
        DeadLetter letter = stored.describe(StreamSettings.sourceOf(streamKey), settings);
        Entry message = new Entry(entry.id(), stored.original(), entry.attempt(), entry.past(), null);
        Failure first = null;
        for (MethodRoute method : methods) {
            LetterArguments arguments = (LetterArguments) method.arguments();
            try {
                return arguments.withLetter(decodeFor(method, arguments, streamKey, message), letter, method);
            } catch (Failure unfit) {
                first = first != null ? first : unfit;
            }
        }
        if (BAD_MESSAGES.contains(letter.errorKind())) {
            return null;
        }
        throw Objects.requireNonNull(first);
    }

    private Decoded decodeFor(MethodRoute method, LetterArguments arguments, String streamKey, Entry message) {
        try {
            return method.decode(streamKey, message);
        } catch (Failure unfit) {
            if (!arguments.isPayloadOptional()) {
                throw unfit;
            }
            try {
                return arguments.withoutPayload(reader.read(streamKey, message, EntryReader.UNREAD), message.fields());
            } catch (IllegalArgumentException lacksAHeader) {
                throw unfit;
            }
        }
    }

    @Override
    public @Nullable CompletionStage<?> invoke(Call call) throws Exception {
        return LetterArguments.takerOf(call.messages()).invoke(call);
    }

    @Override
    public boolean isReactive() {
        return methods.stream().allMatch(Route::isReactive);
    }

    @Override
    public boolean hasIdempotencyKey() {
        return false;
    }

    @Override
    public String idempotencyKey(StreamMessage<?> message) {
        throw new UnsupportedOperationException();
    }
}
