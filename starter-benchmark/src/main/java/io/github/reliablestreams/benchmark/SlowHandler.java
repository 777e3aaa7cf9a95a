package io.github.reliablestreams.benchmark;

import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** A handler that sleeps, and accounts for where its workers' time went in a drain. */
final class SlowHandler {

    private final Duration sleep;
    private final int workers;

    private String lastTurn = "";

    SlowHandler(Duration sleep, int workers) {
        this.sleep = sleep;
        this.workers = workers;
    }

    /** Takes a drain that does the given work for each message. */
    Sample turn(Function<Runnable, Sample> drain) {
        LongAdder messages = new LongAdder();
        LongAdder asleep = new LongAdder();
        LongAccumulator firstStart = new LongAccumulator(Math::min, Long.MAX_VALUE);
        LongAccumulator lastEnd = new LongAccumulator(Math::max, Long.MIN_VALUE);
        Sample sample = drain.apply(() -> {
            long start = System.nanoTime();
            Waiting.sleepUntil(start + sleep.toNanos());
            long end = System.nanoTime();
            messages.increment();
            asleep.add(end - start);
            firstStart.accumulate(start);
            lastEnd.accumulate(end);
        });

        double whole = workers * 1e6 / sample.perSecond();
        double running = workers * (lastEnd.get() - firstStart.get()) / 1e3 / messages.sum();
        double inHandler = asleep.sum() / 1e3 / messages.sum();
        lastTurn = String.format(
                Locale.ROOT,
                "%,.0f µs in the handler, %,.0f µs between handlers, %,.0f µs for the drain's start and end",
                inHandler,
                running - inHandler,
                whole - running);
        return sample;
    }

    String lastTurn() {
        return lastTurn;
    }
}
