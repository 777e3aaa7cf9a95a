package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.internal.format.NotSent;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.Text;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** What becomes of a held message that no outbox relays: it is sent from memory, or its future fails. */
final class DirectSends {

    private static final Log log = LogFactory.getLog(DirectSends.class);

    private static final Outbox.Rows ALREADY_SENT = new Outbox.Rows() {
        @Override
        public void committed() {}

        @Override
        public void abandoned() {}
    };

    private final Sender sender;
    private final LogBudget failureLog;

    DirectSends(Sender sender) {
        this.sender = sender;
        this.failureLog = new LogBudget(sender.clock(), log, "failed sends after a commit");
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback passes on either result.
    void send(HeldMessage message) {
        submit(message, true).whenComplete((id, failure) -> {
            if (failure == null) {
                message.result().complete(id);
            } else {
                fail(message, failure);
            }
        });
    }

    /** Stands in for the outbox of a read-only transaction. It sends at once, and throws if that fails. */
    Outbox.Rows sendAndWait(List<HeldMessage> messages) {
        for (HeldMessage message : messages) {
            try {
                message.result().complete(Send.await(submit(message, false)));
            } catch (RuntimeException failure) {
                message.result().completeExceptionally(failure);
                throw failure;
            }
        }
        return ALREADY_SENT;
    }

    void rollBack(HeldMessage message) {
        message.result().completeExceptionally(NotSent.because(message.stream(), "its transaction rolled back", null));
    }

    /** For a message in memory whose commit has an unknown result. */
    void drop(HeldMessage message) {
        sender.destination(message.stream()).count(message.entry(), SendOutcome.REJECTED, 0);
        fail(message, NotSent.because(message.stream(), "it is unknown whether its transaction committed", null));
    }

    /** For a message in the outbox whose commit has an unknown result. */
    void leaveInDoubt(HeldMessage message) {
        message.result()
                .completeExceptionally(new SendUnconfirmedException(
                        "A message to " + Text.quote(message.stream())
                                + " will be sent if its transaction has committed, and whether it has is unknown",
                        null));
    }

    private CompletableFuture<String> submit(HeldMessage message, boolean async) {
        return sender.destination(message.stream()).submit(message.entry(), async);
    }

    private void fail(HeldMessage message, Throwable failure) {
        if (failureLog.allows()) {
            log.error("A message was to be sent after its transaction committed, but that failed", failure);
        }
        message.result().completeExceptionally(failure);
    }
}
