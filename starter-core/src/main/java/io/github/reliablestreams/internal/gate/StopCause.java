package io.github.reliablestreams.internal.gate;

import java.util.Arrays;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.util.function.SingletonSupplier;

/**
 * Tells from stack traces whether a running handler is why the application ends. Its message would then end every
 * instance in turn, so it must count a crash and not be handed back.
 */
public final class StopCause {

    private static final Pattern ENDS_THE_APPLICATION =
            Pattern.compile("java\\.lang\\.Runtime\\.exit|\\.AbstractApplicationContext\\.close$");

    private static final Pattern RUNS_SHUTDOWN_HOOKS = Pattern.compile("java\\.lang\\.Shutdown\\.runHooks");

    private static final Pattern WAITS_FOR_ANOTHER_THREAD =
            Pattern.compile("(Future|FutureTask|ForkJoinTask|\\.Thread)\\.(get|join)$|\\.blockingGet$");

    /** A worker answers for its own messages only, and Spring closes the context here for reasons of its own. */
    private static final Pattern NO_ASYNCHRONOUS_HANDLER = Pattern.compile(Pattern.quote(Workers.class.getName())
            + "|^org\\.springframework\\.(test\\.|.*\\.(ShutdownEndpoint|Restarter|ContextLoader)\\.)");

    private final Supplier<Boolean> byBackgroundThread;

    /** Takes the thread that stops the listener. */
    public StopCause(Thread stopper) {
        this.byBackgroundThread = SingletonSupplier.of(() -> isByBackgroundThread(stopper));
    }

    /**
     * Nothing links a future to the thread that will complete it. So a handler that waits for one is blamed whenever a
     * background thread ends the application. A mistake only delays its message by a lease, and counts one crash.
     *
     * @param worker the handler's thread, or null if the handler has returned a future
     */
    boolean isHandlerOn(@Nullable Thread worker) {
        if (worker == null) {
            return byBackgroundThread.get();
        }
        StackTraceElement[] stack = worker.getStackTrace();
        return has(stack, ENDS_THE_APPLICATION) || (has(stack, WAITS_FOR_ANOTHER_THREAD) && byBackgroundThread.get());
    }

    private static boolean isByBackgroundThread(Thread stopper) {
        if (!isJvmShuttingDown()) {
            return endsInTheBackground(stopper, stopper.getStackTrace());
        }
        return Thread.getAllStackTraces().entrySet().stream()
                .filter(thread -> has(thread.getValue(), RUNS_SHUTDOWN_HOOKS))
                .map(thread -> endsInTheBackground(thread.getKey(), thread.getValue()))
                .findFirst()
                // Virtual threads are not listed, and a signal is never handled on one.
                .orElse(true);
    }

    private static boolean endsInTheBackground(Thread thread, StackTraceElement[] stack) {
        return has(stack, ENDS_THE_APPLICATION)
                && !has(stack, NO_ASYNCHRONOUS_HANDLER)
                && !thread.getName().equals("main");
    }

    private static boolean isJvmShuttingDown() {
        try {
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException inProgress) {
            return true;
        }
    }

    private static boolean has(StackTraceElement[] stack, Pattern method) {
        return Arrays.stream(stack)
                .anyMatch(frame -> method.matcher(frame.getClassName() + "." + frame.getMethodName())
                        .find());
    }
}
