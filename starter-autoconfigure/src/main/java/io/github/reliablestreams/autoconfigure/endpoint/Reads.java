package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.ErrorGroup;
import io.github.reliablestreams.StreamStats;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** What the endpoint shows. As an {@link OperationResponseBody}, none of it follows the application's JSON settings. */
final class Reads {

    private final StreamAdmin admin;
    private final boolean showPayloads;

    Reads(StreamAdmin admin, boolean showPayloads) {
        this.admin = admin;
        this.showPayloads = showPayloads;
    }

    Names names() {
        return new Names(admin.streams());
    }

    Overview overview(Input input) {
        String stream = input.optional("stream");
        List<String> streams = stream == null ? admin.streams() : List.of(stream);
        return new Overview(streams.stream().map(admin::stats).toList());
    }

    Unfinished unfinished(Input input) {
        return new Unfinished(admin.unfinished(input.required("stream"), input.required("group"), input.limit()));
    }

    Entries entries(Input input) {
        StreamAdmin.Page<StoredEntry> page = admin.entries(input.required("stream"), input.browse());
        return new Entries(
                page.items().stream()
                        .map(entry -> MessageView.of(entry, showPayloads))
                        .toList(),
                page.next());
    }

    DeadLetters deadLetters(Input input) {
        StreamAdmin.Page<DeadLetter> page =
                admin.deadLetters(input.required("stream"), Selection.toRead(input, showPayloads), input.browse());
        return new DeadLetters(page.items().stream().map(this::view).toList(), page.next());
    }

    Errors errors(Input input) {
        StreamAdmin.Errors errors = admin.errors(input.required("stream"), Selection.toRead(input, showPayloads));
        Collection<ErrorGroup> groups = showPayloads ? errors.groups() : byKind(errors.groups());
        List<ErrorView> mostFrequent = groups.stream()
                .sorted(Comparator.comparingLong(ErrorGroup::count).reversed())
                .map(group -> new ErrorView(group.count(), group.firstAt(), view(group.latest())))
                .toList();
        return new Errors(mostFrequent, errors.examined(), errors.complete());
    }

    /** Which errors read alike is a fact about their text, and so is hidden with it. */
    private static Collection<ErrorGroup> byKind(List<ErrorGroup> groups) {
        Map<List<String>, ErrorGroup> merged = new LinkedHashMap<>();
        for (ErrorGroup group : groups) {
            merged.merge(List.of(group.latest().group(), group.latest().errorKind()), group, Reads::merge);
        }
        return merged.values();
    }

    private static ErrorGroup merge(ErrorGroup one, ErrorGroup other) {
        return new ErrorGroup(
                one.count() + other.count(),
                one.firstAt().isBefore(other.firstAt()) ? one.firstAt() : other.firstAt(),
                one.latest().failedAt().isAfter(other.latest().failedAt()) ? one.latest() : other.latest());
    }

    private DeadLetterView view(DeadLetter letter) {
        return DeadLetterView.of(letter, showPayloads);
    }

    record Names(List<String> streams) implements OperationResponseBody {}

    record Overview(List<StreamStats> streams) implements OperationResponseBody {}

    record Unfinished(List<StreamAdmin.Unfinished> items) implements OperationResponseBody {}

    record Entries(List<MessageView> items, @Nullable String next) implements OperationResponseBody {}

    record DeadLetters(List<DeadLetterView> items, @Nullable String next) implements OperationResponseBody {}

    record Errors(List<ErrorView> items, long examined, boolean complete) implements OperationResponseBody {}

    record ErrorView(long count, Instant firstAt, DeadLetterView latest) {}
}
