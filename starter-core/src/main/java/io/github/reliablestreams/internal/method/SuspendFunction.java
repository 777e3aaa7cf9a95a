package io.github.reliablestreams.internal.method;

import io.github.reliablestreams.internal.observe.LogContext;
import io.micrometer.context.ContextSnapshot;
import io.micrometer.context.ContextSnapshotFactory;
import java.lang.reflect.Method;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Dispatchers;
import kotlinx.coroutines.ThreadContextElement;
import kotlinx.coroutines.reactor.ReactorContext;
import org.jspecify.annotations.Nullable;
import org.springframework.core.CoroutinesUtils;

/**
 * Calls a Kotlin suspend function, on {@code Dispatchers.IO}. Spring's unconfined default would resume it on the event
 * loop that it has waited for, where even a {@code send} must not block.
 */
record SuspendFunction(Method method, Object bean) implements Invoker {

    @Override
    @SuppressWarnings("NullAway") // Spring 6.2 doesn't declare that an argument may be null.
    public Object invoke(@Nullable Object[] arguments) {
        CoroutineContext context = Dispatchers.getIO().plus(new ThreadState(LogContext.restorer()));
        return CoroutinesUtils.invokeSuspendingFunction(context, method, bean, arguments);
    }

    /** Gives a thread the worker's MDC and the current span for as long as it runs the coroutine. */
    private static final class ThreadState extends AbstractCoroutineContextElement
            implements ThreadContextElement<Runnable> {

        private static final CoroutineContext.Key<ThreadState> KEY = new CoroutineContext.Key<>() {};

        private final Runnable setWorkersMdc;

        ThreadState(Runnable setWorkersMdc) {
            super(KEY);
            this.setWorkersMdc = setWorkersMdc;
        }

        @Override
        public Runnable updateThreadContext(CoroutineContext context) {
            Runnable resetMdc = LogContext.restorer();
            setWorkersMdc.run();
            ReactorContext reactor = context.get(ReactorContext.Key);
            return reactor != null && Publishers.PROPAGATES ? ThreadLocals.set(reactor, resetMdc) : resetMdc;
        }

        @Override
        public void restoreThreadContext(CoroutineContext context, Runnable reset) {
            reset.run();
        }
    }

    /** Does what Spring 7's {@code PropagationContextElement} does, which Spring 6.2 lacks. */
    private static final class ThreadLocals {

        private static final ContextSnapshotFactory SNAPSHOTS =
                ContextSnapshotFactory.builder().build();

        /** Returns a task that resets them, and then runs another. */
        static Runnable set(ReactorContext from, Runnable afterReset) {
            ContextSnapshot.Scope scope = SNAPSHOTS.setThreadLocalsFrom(from.getContext());
            return () -> {
                scope.close();
                afterReset.run();
            };
        }
    }
}
