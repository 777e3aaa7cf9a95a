package io.github.reliablestreams.internal.container;

import io.github.reliablestreams.internal.runtime.Threads;
import java.util.concurrent.CompletableFuture;

/** Keeps the JVM alive with one thread while any listener runs, since all the library's other threads are daemons. */
final class KeepAlive {

    private int listeners;
    private CompletableFuture<Void> allStopped = new CompletableFuture<>();

    synchronized void listenerStarted() {
        if (listeners++ == 0) {
            allStopped = new CompletableFuture<>();
            Thread thread = Threads.daemons("keep-alive").newThread(allStopped::join);
            thread.setDaemon(false);
            thread.start();
        }
    }

    synchronized void listenerStopped() {
        if (--listeners == 0) {
            allStopped.complete(null);
        }
    }
}
