package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.DeadLetterFilter;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;

/** The parameters that choose dead letters, as they were sent. */
record Selection(
        @Nullable String ids,
        @Nullable String group,
        @Nullable String kind,
        @Nullable String error,
        @Nullable String errorId,
        @Nullable String since,
        @Nullable String until,
        boolean showPayloads) {

    DeadLetterFilter filter() {
        // Counting the matches of one guess after another would spell the hidden text out.
        if (!showPayloads && (error != null || errorId != null)) {
            throw new Refusal(
                    HttpStatus.FORBIDDEN,
                    "Error text is hidden, so 'error' and 'errorId' can't be used. Filter by 'kind', or set "
                            + "management.endpoint.streams.show-payloads=true.");
        }
        return new DeadLetterFilter(
                ids == null ? null : List.of(Input.name("ids", ids.strip()).split("[,\\s]+")),
                group,
                kind,
                error,
                errorId,
                since == null ? null : Input.time("since", since),
                until == null ? null : Input.time("until", until));
    }

    /** Actuator drops a parameter that it doesn't know, so a misspelt filter would else select everything. */
    DeadLetterFilter filterToChange(@Nullable String all) {
        DeadLetterFilter filter = filter();
        boolean everything = all != null && Input.flag("all", all);
        if (!everything && filter.equals(DeadLetterFilter.all())) {
            throw new IllegalArgumentException("Choose dead letters by ids, group, kind, error, errorId, since or "
                    + "until, or send \"all\": true for every one.");
        }
        return filter;
    }
}
