package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.delivery.Call;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.interceptor.TransactionAttribute;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/**
 * Rolls back the reactive transaction of a listener method whose attempt fails. Spring offers no way to mark such a
 * transaction for rollback, so the method's result fails with a {@link Rollback} inside it, which is caught outside.
 */
record ReactiveTransaction(TransactionAttribute attribute) implements TransactionalMethods.Caller {

    /** Lets {@link InsideTransactions} guard a method's result, if a listener subscribes to it. */
    static Object guard(Object result) {
        return Publishers.transform(
                result,
                (work, context) -> runIn(context)
                        // A listener method that the handler calls itself is left alone.
                        .map(run -> run.guard(work.contextWrite(inner -> inner.put(Run.class, Optional.empty()))))
                        .orElse(work));
    }

    @Override
    public Object call(Call call, Arguments arguments, Invoker method) {
        return callForUnconcluded(call, arguments, method);
    }

    /** As in a {@link ListenerTransaction}, a batch that names failures is rolled back and called for the others. */
    private Mono<Void> callForUnconcluded(Call call, Arguments arguments, Invoker method) {
        List<Integer> running = ListenerTransaction.unconcluded(call);
        if (running.isEmpty()) {
            return Mono.empty();
        }
        return Mono.fromCallable(() -> Publishers.endOf(method.invoke(arguments.forCall(
                        running.stream().map(call.messages()::get).toList(), call))))
                .flatMap(work -> work)
                .contextWrite(context -> context.put(Run.class, Optional.of(new Run(call, running, attribute))))
                .onErrorResume(Rollback.class, rollback -> {
                    if (rollback.getCause() != null) {
                        return Mono.error(rollback.getCause());
                    }
                    if (call.hasMisnamed()) {
                        return Mono.empty();
                    }
                    call.concludeNamed();
                    return callForUnconcluded(call, arguments, method);
                });
    }

    private static Optional<Run> runIn(ContextView context) {
        return context.<Optional<Run>>getOrEmpty(Run.class).flatMap(run -> run);
    }

    /** One call of the method, with the indexes of its messages. */
    private record Run(Call call, List<Integer> running, TransactionAttribute attribute) {

        Flux<Object> guard(Flux<Object> work) {
            return work.onErrorMap(this::wouldCommitWrongly, Rollback::new)
                    .concatWith(Mono.defer(() -> mayCommit() ? Mono.empty() : Mono.error(new Rollback(null))));
        }

        private boolean wouldCommitWrongly(Throwable failure) {
            return !attribute.rollbackOn(failure) && !ListenerTransaction.isExemptFromRollback(failure, attribute);
        }

        private boolean mayCommit() {
            return !call.hasMisnamed() && running.stream().noneMatch(this::hasFailed);
        }

        /** A delivery that already has its outcome has timed out, or was handed back at shutdown. */
        private boolean hasFailed(int index) {
            Throwable named = call.namedFailure(index);
            return call.deliveries().get(index).isConcluded()
                    || (named != null && !ListenerTransaction.isExemptFromRollback(named, attribute));
        }
    }

    /** It is an error, so that no {@code noRollbackFor} that names exceptions applies to it. */
    @SuppressWarnings("serial")
    private static final class Rollback extends Error {

        Rollback(@Nullable Throwable cause) {
            super("The attempt has failed, so its transaction rolls back", cause, false, false);
        }
    }
}
