package io.github.reliablestreams.test;

import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.StreamAdminException;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.container.Listeners;
import io.github.reliablestreams.internal.database.outbox.DatabaseOutbox;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.send.Sender;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** One wait for the application to be drained: whether it is, and if not, what is in the way. */
final class Draining {

    private static final int EXAMPLES = 5;

    private final @Nullable String named;
    private final StreamAdmin admin;
    private final Listeners listeners;
    private final BeanFactory beans;
    private final Handlers handlers;

    /** What the last check found unfinished. Each text is built only for a failure, since it takes more round trips. */
    private final List<Supplier<String>> obstacles = new ArrayList<>();

    private @Nullable Throwable cause;

    /** Takes the stream that must have had a message and a listener for it, if there is one. */
    Draining(@Nullable String named, BeanFactory beans, Handlers handlers) {
        this.named = named;
        this.admin = beans.getBean(StreamAdmin.class);
        this.listeners = beans.getBean(Listeners.class);
        this.beans = beans;
        this.handlers = handlers;
    }

    /** Says what has been sent and is not in Redis yet, and why if that is known. */
    static List<String> unsent(BeanFactory beans) {
        List<String> unsent = new ArrayList<>();
        for (DatabaseOutbox outbox : beans.getBeanProvider(DatabaseOutbox.class)) {
            String why = outbox.problem().map(problem -> " " + problem).orElse("");
            outbox.waiting()
                    .forEach(rows -> unsent.add("The outbox has %d waiting for %s.%s"
                            .formatted(rows.rows(), Text.quote(rows.stream()), why)));
        }
        if (!beans.getBean(Sender.class).isIdle()) {
            unsent.add("Sends are still queued.");
        }
        return unsent;
    }

    /**
     * A check goes through the streams one by one, and meanwhile a handler can send to a stream that was already
     * checked. So the application is drained only if two checks in a row find no obstacle and the same entries.
     */
    boolean isComplete() {
        obstacles.clear();
        try {
            List<?> before = check();
            if (obstacles.isEmpty() && !check().equals(before)) {
                obstacles.add(() -> "New messages keep arriving.");
            }
        } catch (StreamAdminException | RedisFailure unreachable) {
            obstacles.clear();
            obstacles.add(() -> String.valueOf(unreachable.getMessage()));
        }
        return obstacles.isEmpty();
    }

    AssertionError failure(Duration timeout) {
        String what = named == null ? "The application" : "The stream " + Text.quote(named);
        listeners
                .problems()
                .forEach((id, problem) -> obstacles.add(() -> "Listener " + Text.quote(id) + ": " + problem));
        String reasons = obstacles.stream()
                .map(reason -> "\n  " + reason.get())
                .distinct()
                .collect(Collectors.joining());
        return new AssertionError(what + " was not drained within " + Text.of(timeout) + "." + reasons, cause);
    }

    /** Notes the obstacles, and returns a value that changes whenever a stream gets an entry. */
    private List<?> check() {
        Map<String, List<Subscription>> byStream = listeners.subscriptions().stream()
                .collect(Collectors.groupingBy(Subscription::stream, TreeMap::new, Collectors.toList()));
        List<Object> marks = new ArrayList<>();
        byStream.forEach((stream, subscriptions) -> {
            StreamStats stats = admin.stats(stream);
            inspect(stats, subscriptions);
            marks.add(List.of(stats.length(), stats.deadLetters()));
            admin.entries(stream, Browse.newest(1)).items().forEach(newest -> marks.add(newest.id()));
        });
        // Handlers are checked before sends, because a handler may queue a send and return.
        if (!handlers.areIdle()) {
            obstacles.add(() -> String.join("\n  ", handlers.describeRunning()));
        }
        unsent(beans).forEach(sends -> obstacles.add(() -> sends));
        return marks;
    }

    private void inspect(StreamStats stats, List<Subscription> subscriptions) {
        List<Subscription> active = listeners.startedSubscriptions().stream()
                .filter(listener -> listener.stream().equals(stats.stream()) && !isPaused(stats, listener))
                .toList();
        if (stats.stream().equals(named) && stats.length() + stats.delayed() + stats.deadLetters() == 0) {
            obstacles.add(this::nothingSent);
        }
        if (stats.stream().equals(named) && active.isEmpty()) {
            obstacles.add(() -> subscriptions.stream()
                    .map(listener -> listener.label() + (isPaused(stats, listener) ? " is paused" : " is stopped"))
                    .collect(Collectors.joining(", ", "Nothing reads it: ", ".")));
        }
        Instant nextDelayed = stats.nextDelayedAt();
        if (!active.isEmpty() && nextDelayed != null && !nextDelayed.isAfter(stats.time())) {
            obstacles.add(
                    () -> "A delayed message for " + Text.quote(stats.stream()) + " is due and not yet appended.");
        }
        active.forEach(listener -> inspect(stats, listener));
    }

    private void inspect(StreamStats stats, Subscription listener) {
        StreamStats.Group group = stats.group(listener.group()).orElse(null);
        if (listener.isBroadcast()) {
            if (listeners.isBehindOnBroadcasts(listener.id())) {
                obstacles.add(() -> "The broadcast " + listener.label() + " has messages left to handle.");
            }
        } else if (group == null) {
            obstacles.add(() -> "The group of " + listener.label() + " does not exist.");
        } else if (!group.isDrained()) {
            obstacles.add(() -> unfinished(listener, group));
        }
    }

    private static boolean isPaused(StreamStats stats, Subscription listener) {
        return stats.group(listener.group()).filter(StreamStats.Group::paused).isPresent();
    }

    private String nothingSent() {
        List<String> others = admin.streams().stream()
                .filter(stream -> admin.stats(stream).length() > 0)
                .toList();
        return "Nothing was sent to it in this test."
                + (others.isEmpty() ? "" : " The streams that got messages are " + others + ".")
                + (TransactionSynchronizationManager.isActualTransactionActive()
                        ? " The test's transaction is still open, so sendAfterCommit has sent nothing."
                        : "");
    }

    private String unfinished(Subscription listener, StreamStats.Group group) {
        StringBuilder text = new StringBuilder("Group %s on %s has %s unread, %d in flight and %d waiting:"
                .formatted(
                        Text.quote(group.name()),
                        Text.quote(listener.stream()),
                        Objects.toString(group.lag(), "many"),
                        group.inFlight(),
                        group.retrying() + group.queued()));
        admin.unfinished(listener.stream(), group.name(), EXAMPLES)
                .forEach(message -> text.append("\n    ").append(describe(listener.stream(), message)));
        handlers.lastFailure(listener).ifPresent(failure -> {
            text.append("\n    Its last failure was ").append(Text.oneLine(failure.toString()));
            cause = failure;
        });
        return text.toString();
    }

    private String describe(String stream, Unfinished message) {
        String state = switch (message.state()) {
            case UNREAD -> "is unread";
            case IN_FLIGHT -> "is in flight, on attempt " + message.attempts();
            case QUEUED -> "waits behind an earlier message of its key";
            case SHELVED -> "waits for an outage to end";
            case FAILED -> "has failed, and its dead letter can't be written";
            case RETRYING ->
                "waits " + Text.of(Objects.requireNonNullElse(message.dueIn(), Duration.ZERO)) + " for attempt "
                        + (message.attempts() + 1);
        };
        // Each partition may have an entry with this id.
        return admin.entries(stream, Browse.oldest(100).from(message.id())).items().stream()
                .filter(entry -> entry.id().equals(message.id()) && entry.partition() == message.partition())
                .map(entry -> ": " + Text.oneLine(entry.fields().toString()))
                .collect(Collectors.joining("", message.id() + " " + state, ""));
    }
}
