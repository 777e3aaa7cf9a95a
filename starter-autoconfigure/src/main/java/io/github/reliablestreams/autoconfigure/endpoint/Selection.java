package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.DeadLetterFilter;
import java.util.List;
import org.springframework.http.HttpStatus;

/** Reads the parameters that choose dead letters. */
final class Selection {

    static final String NAMES = "ids, group, kind, error, errorId, since, until";

    private Selection() {}

    static DeadLetterFilter toRead(Input input, boolean showPayloads) {
        String ids = input.optional("ids");
        String error = input.optional("error");
        String errorId = input.optional("errorId");
        // Counting the matches of one guess after another would spell the hidden text out.
        if (!showPayloads && (error != null || errorId != null)) {
            throw new Refusal(
                    HttpStatus.FORBIDDEN,
                    "Error text is hidden, so 'error' and 'errorId' can't be used. Filter by 'kind', or set "
                            + "management.endpoint.streams.show-payloads=true.");
        }
        return new DeadLetterFilter(
                ids == null ? null : List.of(ids.strip().split("[,\\s]+")),
                input.optional("group"),
                input.optional("kind"),
                error,
                errorId,
                input.optional("since") == null ? null : input.time("since"),
                input.optional("until") == null ? null : input.time("until"));
    }

    /** A forgotten filter must not select everything. */
    static DeadLetterFilter toChange(Input input, boolean showPayloads) {
        DeadLetterFilter filter = toRead(input, showPayloads);
        boolean everything = input.optional("all") != null && input.flag("all");
        if (!everything && filter.equals(DeadLetterFilter.all())) {
            throw new IllegalArgumentException(
                    "Choose dead letters by any of " + NAMES + ", or send \"all\": true for every one.");
        }
        return filter;
    }
}
