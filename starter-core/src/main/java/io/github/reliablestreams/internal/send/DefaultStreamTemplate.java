package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.SendException;
import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamTemplate;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.format.NotSent;
import io.github.reliablestreams.internal.observe.ActiveObservation;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.observe.Tracing;
import io.github.reliablestreams.internal.store.StreamStore;
import io.micrometer.core.instrument.Clock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The ways to send, each in terms of queueing encoded entries. */
public final class DefaultStreamTemplate implements StreamTemplate {

    private final Sender sender;
    private final SendInterceptors interceptors;
    private final Tracing tracing;
    private final Clock clock;
    private final AfterCommit afterCommit;

    public DefaultStreamTemplate(
            Sender sender, AfterCommit afterCommit, SendInterceptors interceptors, Tracing tracing) {
        this.interceptors = interceptors;
        this.sender = sender;
        this.tracing = tracing;
        this.clock = sender.clock();
        this.afterCommit = afterCommit;
    }

    @Override
    public String send(String stream, Object message) {
        Destination destination = destination(stream);
        ActiveObservation span = tracing.send(stream, 1);
        return span.endAfter(
                () -> Send.await(destination.submit(destination.encode(message, interceptors, span), false)));
    }

    @Override
    public CompletableFuture<String> sendAsync(String stream, Object message) {
        try {
            Destination destination = destination(stream);
            ActiveObservation span = tracing.send(stream, 1);
            return span.endWith(() -> destination.submit(destination.encode(message, interceptors, span), true));
        } catch (SendRejectedException rejected) {
            return CompletableFuture.failedFuture(rejected);
        }
    }

    @Override
    public List<String> sendAll(String stream, Collection<?> messages) {
        Destination destination = destination(stream);
        ActiveObservation span = tracing.send(stream, messages.size());
        return span.endAfter(() -> sendInChunks(
                destination,
                messages.stream()
                        .map(message -> destination.encode(message, interceptors, span))
                        .toList()));
    }

    private List<String> sendInChunks(Destination destination, List<NewEntry> entries) {
        List<String> ids = new ArrayList<>(entries.size());
        while (ids.size() < entries.size()) {
            List<Send> chunk = chunk(entries.subList(ids.size(), entries.size()));
            destination.submitAll(chunk);
            try {
                chunk.forEach(send -> ids.add(Send.await(send.future)));
            } catch (SendException failure) {
                throw ids.isEmpty() && chunk.stream().allMatch(DefaultStreamTemplate::isRejected)
                        ? failure
                        : new SendUnconfirmedException(
                                "The first %d of %d messages are stored, and the next failed. %s"
                                        .formatted(ids.size(), entries.size(), failure.getMessage()),
                                failure,
                                ids);
            }
        }
        return Collections.unmodifiableList(ids);
    }

    @Override
    public CompletableFuture<String> sendAfterCommit(String stream, Object message) {
        Destination destination = destination(stream);
        ActiveObservation span = tracing.send(stream, 1);
        return span.endWith(() -> afterCommit.send(stream, destination.encode(message, interceptors, span)));
    }

    @Override
    public boolean cancel(String stream, String scheduleId) {
        NewEntry cancellation = NewEntry.cancelling(scheduleId);
        String failed = "Cancelling " + Text.quote(scheduleId) + " failed. ";
        try {
            return StreamStore.Receipt.saysCancelled(
                    Send.await(destination(stream).submit(cancellation, false)));
        } catch (SendRejectedException failure) {
            throw new SendRejectedException(failed + failure.getMessage(), failure.getCause());
        } catch (SendUnconfirmedException failure) {
            throw new SendUnconfirmedException(failed + failure.getMessage(), failure.getCause());
        }
    }

    @Override
    public CompletableFuture<Void> cancelAfterCommit(String stream, String scheduleId) {
        NewEntry cancellation = NewEntry.cancelling(scheduleId);
        return afterCommit.send(destination(stream).stream(), cancellation).thenAccept(ticket -> {});
    }

    private Destination destination(String stream) {
        try {
            return sender.destination(stream);
        } catch (ConfigurationException unusable) {
            throw NotSent.because(stream, String.valueOf(unusable.getMessage()), null);
        }
    }

    /** Takes one batch's worth, so that nothing is sent after a failure and each batch has the whole timeout. */
    private List<Send> chunk(List<NewEntry> entries) {
        List<Send> chunk = new ArrayList<>();
        long now = clock.monotonicTime();
        long bytes = 0;
        int most = StreamStore.fitting(entries.subList(0, Math.min(entries.size(), SendQueue.BATCH_MESSAGES)));
        while (chunk.size() < most && bytes < SendQueue.BATCH_BYTES) {
            Send send = new Send(entries.get(chunk.size()), now, false);
            chunk.add(send);
            bytes += send.weight();
        }
        return chunk;
    }

    private static boolean isRejected(Send send) {
        try {
            Send.await(send.future);
            return false;
        } catch (SendException failure) {
            return failure instanceof SendRejectedException;
        }
    }
}
