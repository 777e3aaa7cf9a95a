package io.github.reliablestreams.internal.listener;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.delivery.ListenerContext;
import io.github.reliablestreams.internal.delivery.Subscription;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.Layout;
import io.github.reliablestreams.internal.task.Loop;
import java.util.Set;
import java.util.TreeSet;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Warns if the group that a dead-letter listener names doesn't exist. Another application may have it, so Redis is asked. */
final class FailingGroupCheck {

    private static final Log log = LogFactory.getLog(FailingGroupCheck.class);

    private FailingGroupCheck() {}

    /** Waits until this application's other listeners have created their groups. */
    static void runSoon(ListenerContext context, String failingGroup) {
        Subscription listener = context.subscription();
        context.tasks()
                .routine("Checking the group for " + listener.label(), () -> {
                    try {
                        check(context, failingGroup);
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

    private static void check(ListenerContext context, String failingGroup) {
        Subscription listener = context.subscription();
        String stream = StreamSettings.sourceOf(listener.stream());
        Set<String> groups = new TreeSet<>();
        Layout.read(context.redis(), stream)
                .describe()
                .forEach(partition -> groups.addAll(partition.groups().keySet()));
        if (!groups.contains(failingGroup)) {
            log.warn("Stream %s has no group %s, so %s gets no dead letters until it has. Its groups are %s."
                            .formatted(
                                    Text.quote(stream),
                                    Text.quote(failingGroup),
                                    listener.label(),
                                    Text.oneLine(groups.toString()))
                    + " Check the stream and group of the @DeadLetterListener.");
        }
    }
}
