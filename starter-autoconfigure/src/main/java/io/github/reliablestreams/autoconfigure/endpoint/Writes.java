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
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;

/** What the endpoint changes. Each change is logged with its user before it starts, as one that fails may be half done. */
final class Writes {

    private static final Log log = LogFactory.getLog(StreamsEndpoint.class);

    private final StreamAdmin admin;

    Writes(StreamAdmin admin) {
        this.admin = admin;
    }

    Outcome replay(Order order, DeadLetterFilter filter, boolean dryRun) {
        return changeDeadLetters(order, filter, dryRun, chosen -> admin.replay(order.stream(), chosen, dryRun));
    }

    Outcome delete(Order order, DeadLetterFilter filter, boolean dryRun) {
        return changeDeadLetters(order, filter, dryRun, chosen -> admin.delete(order.stream(), chosen, dryRun));
    }

    Outcome pause(Order order, String group) {
        return changeGroup(order, group, () -> admin.pause(order.stream(), group));
    }

    Outcome resume(Order order, String group) {
        return changeGroup(order, group, () -> admin.resume(order.stream(), group));
    }

    Outcome seek(Order order, String group, String to) {
        Runnable seek = Input.isTime(to)
                ? () -> admin.seek(order.stream(), group, Input.time("to", to))
                : () -> admin.seek(order.stream(), group, to);
        return changeGroup(order, group + " to " + to, seek);
    }

    Outcome removeGroup(Order order, String group) {
        return changeGroup(order, group, () -> admin.removeGroup(order.stream(), group));
    }

    private Outcome changeDeadLetters(
            Order order, DeadLetterFilter filter, boolean dryRun, Function<DeadLetterFilter, Result> change) {
        if (!dryRun) {
            order.record(filter.toString());
            Result result = change.apply(filter);
            return new Outcome(result.done(), result.refused(), null);
        }
        Instant until = filter.until() != null ? filter.until() : newest(order.stream(), filter.since());
        Result result = change.apply(until == null ? filter : filter.until(until));
        return new Outcome(result.done(), result.refused(), until);
    }

    private @Nullable Instant newest(String stream, @Nullable Instant since) {
        return admin.deadLetters(stream, DeadLetterFilter.all(), Browse.newest(1)).items().stream()
                .map(DeadLetter::failedAt)
                .filter(time -> since == null || !time.isBefore(since))
                .findFirst()
                .orElse(null);
    }

    private static Outcome changeGroup(Order order, String group, Runnable change) {
        order.record("group " + group);
        change.run();
        return new Outcome(1, Map.of(), null);
    }

    record Order(String action, String stream, @Nullable Principal user) {

        private void record(String target) {
            String who = user == null ? "An unknown user" : "User " + user.getName();
            log.info(Text.oneLine(who + " asked for '" + action + "' on stream " + stream + ": " + target));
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
