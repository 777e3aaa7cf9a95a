package io.github.reliablestreams.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.LetterDetail;
import io.github.reliablestreams.internal.store.KeyView;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.util.DigestUtils;
import org.springframework.util.StringUtils;

/**
 * An entry of a dead-letter stream. It is ours if it ends in the {@linkplain LetterDetail details}.
 *
 * @param original the message's own fields
 * @param details empty if another program wrote it
 */
record Letter(EntryId id, Fields original, Map<LetterDetail, String> details) {

    private static final Pattern QUOTED = Pattern.compile("\"[^\"]*\"|(?<!\\w)'[^']*'");
    private static final Pattern WORD = Pattern.compile("[\\w-]+");
    private static final int REASON_CHARACTERS = 1000;

    static Letter of(KeyView.Stored entry) {
        Fields fields = entry.fields();
        Map<LetterDetail, String> details = LetterDetail.readFrom(fields);
        return new Letter(entry.id(), fields.first(fields.count() - details.size()), details);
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

    /** Leaves out what differs between messages that failed alike: quoted values, and words with a digit. */
    String errorId() {
        String reason = StringUtils.truncate(detail(LetterDetail.ERROR_REASON), REASON_CHARACTERS);
        String shape = WORD.matcher(QUOTED.matcher(reason).replaceAll("#"))
                .replaceAll(word -> word.group().chars().anyMatch(Character::isDigit) ? "#" : "$0");
        String all = String.join("\n", group(), kind(), shape);
        return DigestUtils.md5DigestAsHex(all.getBytes(UTF_8)).substring(0, 16);
    }

    DeadLetter describe(String stream, StreamSettings settings) {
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
                detail(LetterDetail.ERROR_REASON),
                detail(LetterDetail.ERROR_TRACE),
                errorId());
    }

    private boolean hasError(String text) {
        return kind().equalsIgnoreCase(text)
                || detail(LetterDetail.ERROR_REASON).toLowerCase(Locale.ROOT).contains(text.toLowerCase(Locale.ROOT));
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
