package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Result;
import io.github.reliablestreams.StreamAdmin.SeekPreview;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.observe.Text;
import java.security.Principal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.http.HttpStatus;
import org.springframework.util.Assert;
import org.springframework.web.server.ResponseStatusException;

/** A change that a user asks for. It is logged with its user first, as one that fails may be half done. */
record Change(
        StreamAdmin admin,
        boolean showPayloads,
        String action,
        @Nullable Principal user) {

    private static final Log log = LogFactory.getLog(StreamsEndpoint.class);

    private static final String GROUP = "stream, group";
    private static final String LETTERS = "stream, dryRun, all, " + Input.FILTER;

    OperationResponseBody run(@Nullable String parameters) {
        return switch (action) {
            case "replay" -> changeDeadLetters(new Input(parameters, LETTERS), admin::replay);
            case "delete" -> changeDeadLetters(new Input(parameters, LETTERS), admin::delete);
            case "retry" -> retry(new Input(parameters, GROUP, "dryRun, all, ids"));
            case "cancel" -> cancel(new Input(parameters, "stream, id, partition"));
            case "pause" -> changeGroup(new Input(parameters, GROUP), "", admin::pause);
            case "resume" -> changeGroup(new Input(parameters, GROUP), "", admin::resume);
            case "seek" -> seek(new Input(parameters, GROUP, "to, dryRun"));
            case "remove-group" -> changeGroup(new Input(parameters, GROUP), "", admin::removeGroup);
            default ->
                throw new ResponseStatusException(
                        HttpStatus.NOT_FOUND,
                        "POST has replay, delete, retry, cancel, pause, resume, seek and remove-group.");
        };
    }

    private OperationResponseBody seek(Input input) {
        String to = input.required("to");
        String id = input.isTime("to") ? EntryId.firstAt(input.time("to")).toString() : to;
        if (input.isSet("dryRun")) {
            SeekPreview plan = admin.previewSeek(input.required("stream"), input.required("group"), id);
            return new Preview(plan.backward(), plan.repeated(), plan.skipped(), plan.givenUp());
        }
        return changeGroup(input, " to " + to, (stream, group) -> admin.seek(stream, group, id));
    }

    private Outcome retry(Input input) {
        List<String> ids = input.ids();
        Assert.isTrue(input.isSet("all") == (ids == null), "Send either 'ids', or \"all\": true for every retry.");
        boolean dryRun = input.flag("dryRun");
        String stream = input.required("stream");
        String group = input.required("group");
        if (!dryRun) {
            logRequest(stream, "group " + group + ", " + (ids == null ? "all" : ids));
        }
        return Outcome.of(
                ids == null ? admin.retryNow(stream, group, dryRun) : admin.retryNow(stream, group, ids, dryRun), null);
    }

    private Outcome cancel(Input input) {
        String stream = input.required("stream");
        String ticket = input.required("id");
        int partition = input.number("partition");
        logRequest(stream, ticket + " in partition " + partition);
        return new Outcome(admin.cancelDelayed(stream, ticket, partition) ? 1 : 0, Map.of(), 0, null);
    }

    private Outcome changeDeadLetters(Input input, LetterChange change) {
        DeadLetterFilter filter = input.filter(showPayloads);
        // A forgotten filter must not select everything.
        Assert.isTrue(
                input.isSet("all") || !filter.equals(DeadLetterFilter.all()),
                "Choose dead letters by any of " + Input.FILTER + ", or send \"all\": true for every one.");
        boolean dryRun = input.flag("dryRun");
        String stream = input.required("stream");
        Instant until = null;
        if (dryRun) {
            until = filter.until() != null ? filter.until() : newest(stream, filter.since());
        } else {
            logRequest(stream, filter.toString());
        }
        Result result = change.apply(stream, until == null ? filter : filter.until(until), dryRun);
        return Outcome.of(result, until);
    }

    private @Nullable Instant newest(String stream, @Nullable Instant since) {
        return admin.deadLetters(stream, DeadLetterFilter.all(), Browse.newest(1)).items().stream()
                .map(DeadLetter::failedAt)
                .filter(time -> since == null || !time.isBefore(since))
                .findFirst()
                .orElse(null);
    }

    private Outcome changeGroup(Input input, String detail, BiConsumer<String, String> change) {
        String group = input.required("group");
        String stream = input.required("stream");
        logRequest(stream, "group " + group + detail);
        change.accept(stream, group);
        return new Outcome(1, Map.of(), 0, null);
    }

    private void logRequest(String stream, String target) {
        String who = user == null ? "An unknown user" : "User " + user.getName();
        log.info(Text.oneLine(who + " asked for '" + action + "' on stream " + stream + ": " + target));
    }

    private interface LetterChange {
        Result apply(String stream, DeadLetterFilter filter, boolean dryRun);
    }

    /**
     * What was done or, in a dry run, would be.
     *
     * @param gone how many of the refused are ids that name no dead letter
     * @param until from a dry run: sent with the real one, it spares the dead letters that were not counted
     */
    record Outcome(
            long done,
            Map<String, Long> refused,
            long gone,
            @Nullable Instant until) implements OperationResponseBody {

        static Outcome of(Result result, @Nullable Instant until) {
            return new Outcome(result.done(), result.refused(), result.refused().getOrDefault(Result.GONE, 0L), until);
        }
    }

    record Preview(boolean backward, long repeated, long skipped, long givenUp) implements OperationResponseBody {}
}
