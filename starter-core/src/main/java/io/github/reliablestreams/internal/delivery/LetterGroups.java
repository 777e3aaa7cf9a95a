package io.github.reliablestreams.internal.delivery;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.LetterDetail;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.Layout;
import io.github.reliablestreams.internal.task.Loop;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * Relates a dead-letter listener's group, on {@code <stream>:dlq}, to the group whose letters it takes. The names differ,
 * so that a listener which reads that stream under the failing group's own name still gets every letter.
 */
public final class LetterGroups {

    public static final String SUFFIX = "-dead-letters";

    private static final Log log = LogFactory.getLog(LetterGroups.class);

    private LetterGroups() {}

    static boolean isFor(Subscription listener, Entry letter) {
        return failingGroupOf(listener)
                .equals(LetterDetail.readFrom(letter.fields()).get(LetterDetail.ORIGINAL_GROUP));
    }

    /**
     * Warns if the failing group doesn't exist. Another application may have that group, so only Redis can tell, and the
     * check waits until this application's other listeners have created theirs.
     */
    public static void checkSoon(ListenerContext context) {
        Subscription listener = context.subscription();
        context.tasks()
                .routine("Checking the group for " + listener.label(), () -> {
                    try {
                        check(context);
                    } catch (RedisFailure failure) {
                        if (failure.isPassing()) {
                            throw failure;
                        }
                        log.debug("The application may not look at the stream of " + listener.label(), failure);
                    }
                    return Loop.IDLE;
                })
                .wakeWithin(listener.settings().lease().toNanos() / 3);
    }

    private static void check(ListenerContext context) {
        Subscription listener = context.subscription();
        String stream = StreamSettings.sourceOf(listener.stream());
        Set<String> groups = new TreeSet<>();
        Layout.read(context.redis(), stream)
                .describe()
                .forEach(partition -> groups.addAll(partition.groups().keySet()));
        if (!groups.contains(failingGroupOf(listener))) {
            log.warn("Stream %s has no group %s, so %s gets no dead letters until it has. Its groups are %s."
                            .formatted(
                                    Text.quote(stream),
                                    Text.quote(failingGroupOf(listener)),
                                    listener.label(),
                                    Text.oneLine(groups.toString()))
                    + " Check the stream and group of the @DeadLetterListener.");
        }
    }

    private static String failingGroupOf(Subscription listener) {
        return listener.group().substring(0, listener.group().length() - SUFFIX.length());
    }
}
