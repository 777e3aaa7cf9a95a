package io.github.reliablestreams.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.LetterDetail;
import io.github.reliablestreams.internal.store.KeyScan;
import io.github.reliablestreams.internal.store.KeyView;
import java.util.Locale;
import java.util.Map;
import org.springframework.util.DigestUtils;

/**
 * An entry of a dead-letter stream. It is ours if it ends in the {@linkplain LetterDetail details}.
 *
 * @param original the message's own fields
 * @param details empty if another program wrote it
 */
public record Letter(EntryId id, Fields original, Map<LetterDetail, String> details) {

    static Letter of(KeyView.Stored entry) {
        return of(entry.id(), entry.fields());
    }

    public static Letter of(EntryId id, Fields fields) {
        Map<LetterDetail, String> details = LetterDetail.readFrom(fields);
        return new Letter(id, fields.first(fields.count() - details.size()), details);
    }

    /** Returns a letter that has only what a tally knows of each of its letters. */
    static Letter outline(KeyScan.Tally tally) {
        Map<LetterDetail, String> details = tally.group() == null
                ? Map.of()
                : Map.of(
                        LetterDetail.ORIGINAL_GROUP, tally.group(),
                        LetterDetail.ERROR_KIND, tally.kind(),
                        LetterDetail.ERROR_REASON, tally.reason());
        return new Letter(tally.first(), new Fields(Fields.KEY, tally.key()), details);
    }

    boolean isForeign() {
        return details.isEmpty();
    }

    String group() {
        return detail(LetterDetail.ORIGINAL_GROUP);
    }

    /** Checks what {@link LetterScan} doesn't already, by the range that it reads. */
    boolean matches(DeadLetterFilter filter) {
        return (filter.group() == null || filter.group().equals(group()))
                && (filter.kind() == null
                        || kind().equalsIgnoreCase(filter.kind().strip()))
                && (filter.error() == null || hasError(filter.error().strip()))
                && (filter.errorId() == null || filter.errorId().equals(errorId()));
    }

    String reason() {
        return detail(LetterDetail.ERROR_REASON);
    }

    String errorId() {
        String all = String.join("\n", group(), kind(), ErrorPattern.of(reason()));
        return DigestUtils.md5DigestAsHex(all.getBytes(UTF_8)).substring(0, 16);
    }

    public DeadLetter describe(String stream, StreamSettings settings) {
        String originalId = detail(LetterDetail.ORIGINAL_ID);
        String key = detail(LetterDetail.ORIGINAL_STREAM);
        Cursor place = new Cursor(
                originalId.matches("\\d{1,19}-\\d{1,19}") ? EntryId.parse(originalId) : id,
                key.startsWith(stream + ":") ? number(key.substring(stream.length() + 1)) : 0);
        return new DeadLetter(
                id.toString(),
                id.instant(),
                Entries.describe(place, original, settings),
                group(),
                number(detail(LetterDetail.DELIVERY_COUNT)),
                kind(),
                reason(),
                detail(LetterDetail.ERROR_TRACE),
                errorId());
    }

    private boolean hasError(String text) {
        return kind().equalsIgnoreCase(text)
                || reason().toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
    }

    private String kind() {
        return details.getOrDefault(LetterDetail.ERROR_KIND, DeadLetter.FOREIGN);
    }

    private String detail(LetterDetail name) {
        return details.getOrDefault(name, "");
    }

    private static int number(String text) {
        return text.matches("\\d{1,9}") ? Integer.parseInt(text) : 0;
    }
}
