package io.github.reliablestreams.autoconfigure.endpoint;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Result;
import io.github.reliablestreams.internal.observe.Text;
import java.security.Principal;
import java.time.Instant;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** What the endpoint changes. A change is logged with its user first, as one that fails may be half done. */
final class Writes {

    private static final Log log = LogFactory.getLog(StreamsEndpoint.class);

    private final StreamAdmin admin;
    private final boolean showPayloads;

    Writes(StreamAdmin admin, boolean showPayloads) {
        this.admin = admin;
        this.showPayloads = showPayloads;
    }

    Outcome replay(Order order) {
        return changeDeadLetters(order, (filter, dryRun) -> admin.replay(order.stream(), filter, dryRun));
    }

    Outcome delete(Order order) {
        return changeDeadLetters(order, (filter, dryRun) -> admin.delete(order.stream(), filter, dryRun));
    }

    Outcome pause(Order order) {
        return changeGroup(order, "", admin::pause);
    }

    Outcome resume(Order order) {
        return changeGroup(order, "", admin::resume);
    }

    Outcome seek(Order order) {
        Input input = order.input();
        String to = input.required("to");
        return changeGroup(
                order,
                " to " + to,
                input.isTime("to")
                        ? (stream, group) -> admin.seek(stream, group, input.time("to"))
                        : (stream, group) -> admin.seek(stream, group, to));
    }

    Outcome removeGroup(Order order) {
        return changeGroup(order, "", admin::removeGroup);
    }

    private Outcome changeDeadLetters(Order order, BiFunction<DeadLetterFilter, Boolean, Result> change) {
        DeadLetterFilter filter = Selection.toChange(order.input(), showPayloads);
        if (!order.input().flag("dryRun")) {
            order.record(filter.toString());
            Result result = change.apply(filter, false);
            return new Outcome(result.done(), result.refused(), null);
        }
        Instant until = filter.until() != null ? filter.until() : newest(order.stream(), filter.since());
        Result result = change.apply(until == null ? filter : filter.until(until), true);
        return new Outcome(result.done(), result.refused(), until);
    }

    private @Nullable Instant newest(String stream, @Nullable Instant since) {
        return admin.deadLetters(stream, DeadLetterFilter.all(), Browse.newest(1)).items().stream()
                .map(DeadLetter::failedAt)
                .filter(time -> since == null || !time.isBefore(since))
                .findFirst()
                .orElse(null);
    }

    private static Outcome changeGroup(Order order, String detail, BiConsumer<String, String> change) {
        String group = order.input().required("group");
        order.record("group " + group + detail);
        change.accept(order.stream(), group);
        return new Outcome(1, Map.of(), null);
    }

    record Order(String action, Input input, @Nullable Principal user) {

        private String stream() {
            return input.required("stream");
        }

        private void record(String target) {
            String who = user == null ? "An unknown user" : "User " + user.getName();
            log.info(Text.oneLine(who + " asked for '" + action + "' on stream " + stream() + ": " + target));
        }
    }

    /**
     * What was done or, in a dry run, would be.
     *
     * @param until from a dry run: sent with the real one, it spares the dead letters that were not counted
     */
    record Outcome(
            long done, Map<String, Long> refused, @Nullable Instant until) implements OperationResponseBody {}
}
