package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.FoundMessage.Fate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A message and what has become of it, as the endpoint shows that. */
record FoundView(
        FoundMessage.Place place,
        MessageView message,
        @Nullable Instant dueAt,
        @Nullable String scheduleId,
        List<FateView> groups) {

    static List<FoundView> of(List<FoundMessage> all, boolean showPayloads) {
        return all.stream()
                .map(found -> new FoundView(
                        found.place(),
                        MessageView.of(found.message(), showPayloads),
                        found.dueAt(),
                        showPayloads ? MessageView.shortened(found.scheduleId()) : null,
                        found.groups().stream()
                                .map(fate -> FateView.of(fate, showPayloads))
                                .toList()))
                .toList();
    }

    record FateView(
            String group,
            FoundMessage.State state,
            @Nullable String consumer,
            int attempts,
            @Nullable Duration dueIn,
            @Nullable LastErrorView lastError,
            @Nullable DeadLetterView deadLetter) {

        static FateView of(Fate fate, boolean showPayloads) {
            return new FateView(
                    fate.group(),
                    fate.state(),
                    fate.consumer(),
                    fate.attempts(),
                    fate.dueIn(),
                    LastErrorView.of(fate.lastError(), showPayloads),
                    fate.deadLetter() == null ? null : DeadLetterView.of(fate.deadLetter(), showPayloads));
        }
    }
}
