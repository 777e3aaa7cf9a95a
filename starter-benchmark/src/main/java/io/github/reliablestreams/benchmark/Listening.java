package io.github.reliablestreams.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.springframework.util.Assert;

/** A contender that consumes the orders stream. */
interface Listening {

    /** Starts to pass each decoded order to the handler and to acknowledge it, and returns the way to stop. */
    Runnable start(Consumer<Order> handler);

    default Sample drain(Server server, int messages) {
        return drain(server, messages, () -> {});
    }

    default Sample drain(Server server, int messages, Runnable work) {
        return drain(server, Traffic.of(messages), work);
    }

    default Sample drainKeyed(Server server, int messages, Runnable work) {
        return drain(server, Traffic.of(messages).keyed(Traffic.Keys.THOUSAND_AT_RANDOM), work);
    }

    /** A drain ends when every message is handled and nothing is pending. */
    default Sample drain(Server server, Traffic traffic, Runnable work) {
        server.prepareBacklog(traffic);
        int messages = traffic.count();
        AtomicInteger left = new AtomicInteger(messages);
        CompletableFuture<Boolean> handled = new CompletableFuture<>();
        List<Runnable> stop = new ArrayList<>();
        Sample sample = Sample.of(messages, () -> {
            stop.add(start(order -> {
                work.run();
                if (left.decrementAndGet() == 0) {
                    handled.complete(true);
                }
            }));
            Waiting.on(handled);
            server.awaitNothingPending();
        });
        stop.forEach(Runnable::run);
        Assert.state(left.get() == 0, "A contender handled a message twice");
        return sample;
    }
}
