package io.github.reliablestreams.internal.method;

import static java.util.Objects.requireNonNull;

import io.github.reliablestreams.internal.delivery.Call;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.observe.LogBudget;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.Keys;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.interceptor.RuleBasedTransactionAttribute;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.interceptor.TransactionAttribute;
import org.springframework.util.Assert;

/**
 * What happens inside the transaction of one {@code @Transactional} listener method. The idempotency keys are recorded
 * before the method runs, and the transaction is rolled back if the attempt fails.
 */
final class ListenerTransaction implements TransactionalMethods.Caller {

    static final Log log = LogFactory.getLog(ListenerTransaction.class);

    private static final Outcome WAIT_FOR_THE_OTHER_RUN = new Outcome(Outcome.Kind.WAITING, null, 1000);

    private final InsideTransactions advisor;
    private final TransactionAttribute attribute;
    private final Inbox.@Nullable Table inbox;
    private final Keys keyNames;
    private final String group;
    private final Duration keyTtl;
    private final LogBudget waitLog;

    ListenerTransaction(
            ListenerMethod listener,
            InsideTransactions advisor,
            TransactionAttribute attribute,
            Inbox.@Nullable Table inbox,
            String keyPrefix,
            Duration keyTtl,
            LogBudget waitLog) {
        this.advisor = advisor;
        this.attribute = attribute;
        this.inbox = inbox;
        this.keyNames = new Keys(keyPrefix, listener.stream());
        this.group = listener.group();
        this.keyTtl = keyTtl;
        this.waitLog = waitLog;
    }

    /**
     * Calls the method. The work of a message that a batch names as failed can be undone only with that of the others,
     * so the method is then called again for those, in a new transaction.
     */
    @Override
    public @Nullable Object call(Call call, Arguments arguments, Invoker method) throws Exception {
        AtomicBoolean again = new AtomicBoolean();
        Object result;
        do {
            result = advisor.call(
                    () -> method.invoke(arguments.forCall(call.messages(), call)),
                    inside -> run(call, arguments, (ProxyMethodInvocation) inside, again));
        } while (again.getAndSet(false));
        return result;
    }

    private @Nullable Object run(Call call, Arguments arguments, ProxyMethodInvocation method, AtomicBoolean again)
            throws Throwable {
        again.set(false);
        TransactionStatus transaction = TransactionAspectSupport.currentTransactionStatus();
        List<Integer> running = recordKeys(call, unconcluded(call));
        if (running.isEmpty()) {
            transaction.setRollbackOnly();
            return null;
        }
        if (running.size() < call.messages().size()) {
            method.setArguments(
                    arguments.forCall(running.stream().map(call.messages()::get).toList(), call));
        }
        Object result;
        try {
            result = method.proceed();
        } catch (Throwable thrown) {
            finish(call, running, index -> thrown, transaction);
            throw thrown;
        }
        if (result instanceof CompletionStage || !transaction.hasTransaction() || transaction.isReadOnly()) {
            // Here a rollback doesn't undo the other messages' work, so naming a message causes none.
            Throwable failure = failureSoFar(result);
            finish(call, running, index -> failure, transaction);
        } else if (!finish(call, running, call::namedFailure, transaction) && !call.hasMisnamed()) {
            call.concludeNamed();
            again.set(!unconcluded(call).isEmpty());
            // A second call would join the same doomed transaction, and take the first call's keys for repeats.
            Assert.state(
                    !again.get() || transaction.isNewTransaction() || transaction.hasSavepoint(),
                    "Another message of its batch failed, and so the transaction that the method had joined rolls back");
        }
        return result;
    }

    /** Concludes the deliveries that are repeats or have to wait, and returns the indexes of the others. */
    private List<Integer> recordKeys(Call call, List<Integer> candidates) {
        if (inbox == null || candidates.isEmpty()) {
            return candidates;
        }
        try {
            BitSet repeats = inbox.record(keysOf(call, candidates), keyTtl);
            repeats.stream()
                    .forEach(i -> call.deliveries().get(candidates.get(i)).conclude(Outcome.DUPLICATE));
            return repeats.isEmpty() ? candidates : unconcluded(call);
        } catch (ConcurrencyFailureException held) {
            if (waitLog.allows()) {
                log.warn("Entry " + call.deliveries().get(candidates.get(0)).id() + " waits for group "
                        + Text.quote(group) + ", at no cost in attempts, since a database transaction that is still"
                        + " open has recorded its idempotency key: " + Text.oneLine(String.valueOf(held.getMessage())));
            }
            call.deliveries().forEach(delivery -> delivery.conclude(WAIT_FOR_THE_OTHER_RUN));
            return List.of();
        }
    }

    /** Sees to it that neither the work nor the key of a failed attempt is committed, and tells whether anything is. */
    private boolean finish(
            Call call,
            List<Integer> running,
            IntFunction<@Nullable Throwable> failures,
            TransactionStatus transaction) {
        List<Integer> exempt = new ArrayList<>();
        boolean commits = !call.hasMisnamed();
        for (int index : running) {
            Throwable failure = failures.apply(index);
            if (failure != null && isExemptFromRollback(failure, attribute)) {
                exempt.add(index);
            } else if (failure != null) {
                commits = false;
            }
            // A delivery that already has its outcome has timed out, or was handed back at shutdown.
            commits &= !call.deliveries().get(index).isConcluded();
        }
        if (!commits || !removesKeys(call, exempt)) {
            transaction.setRollbackOnly();
            return false;
        }
        return true;
    }

    private boolean removesKeys(Call call, List<Integer> indexes) {
        try {
            if (inbox != null && !indexes.isEmpty()) {
                inbox.remove(keysOf(call, indexes));
            }
            return true;
        } catch (RuntimeException transactionIsBroken) {
            log.debug("Rolls back, since a failed message's key can't be removed", transactionIsBroken);
            return false;
        }
    }

    /** Only a rule of the method's own counts, and not Spring's default of committing after a checked exception. */
    static boolean isExemptFromRollback(Throwable failure, TransactionAttribute attribute) {
        return attribute instanceof RuleBasedTransactionAttribute rules
                && rules.getRollbackRules().stream().anyMatch(rule -> rule.getDepth(failure) >= 0)
                && !rules.rollbackOn(failure);
    }

    private List<byte[]> keysOf(Call call, List<Integer> indexes) {
        List<byte[]> keys = new ArrayList<>(indexes.size());
        for (int index : indexes) {
            IdempotencyKey key = requireNonNull(call.deliveries().get(index).idempotencyKey());
            keys.add(keyNames.handled(group, key).sha256());
        }
        return keys;
    }

    static List<Integer> unconcluded(Call call) {
        List<Delivery> deliveries = call.deliveries();
        List<Integer> indexes = new ArrayList<>(deliveries.size());
        for (int i = 0; i < deliveries.size(); i++) {
            if (!deliveries.get(i).isConcluded()) {
                indexes.add(i);
            }
        }
        return indexes;
    }

    /** Returns the failure of an asynchronous method whose stage has failed before the method returned. */
    private static @Nullable Throwable failureSoFar(@Nullable Object result) {
        Throwable failure = result instanceof CompletionStage<?> stage
                ? stage.toCompletableFuture().handle((value, thrown) -> thrown).getNow(null)
                : null;
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }
}
