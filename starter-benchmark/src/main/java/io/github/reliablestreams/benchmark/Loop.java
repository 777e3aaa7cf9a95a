package io.github.reliablestreams.benchmark;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;

/** Runs a hand-written consumer's loop on a thread of its own. */
final class Loop {

    private Loop() {}

    /** Repeats a step, and returns the way to stop that. */
    static Runnable start(Runnable step) {
        AtomicBoolean stopped = new AtomicBoolean();
        CompletableFuture<Void> loop = CompletableFuture.runAsync(
                () -> {
                    while (!stopped.get()) {
                        step.run();
                    }
                },
                task -> new Thread(task, "peer").start());
        inBackground(loop);
        return () -> {
            stopped.set(true);
            Waiting.on(loop);
        };
    }

    static void inBackground(CompletionStage<?> work) {
        work.whenComplete((result, failure) -> {
            if (failure != null) {
                System.err.println("A peer failed: " + failure);
            }
        });
    }
}
