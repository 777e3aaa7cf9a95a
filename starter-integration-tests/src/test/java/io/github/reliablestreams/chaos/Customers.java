package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.chaos.PaymentsApplication.Declined;
import io.github.reliablestreams.chaos.PaymentsApplication.Fate;
import io.github.reliablestreams.chaos.PaymentsApplication.Shop;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.springframework.dao.DataIntegrityViolationException;

/** The load on one producer of the PostgreSQL deployment. */
final class Customers {

    static final int ACCOUNTS = 200;

    private static final int THREADS = 4;
    private static final int LONGEST_PAUSE_MILLIS = 80;

    /** Both producers use the same few accounts at a time, so that an order has a close predecessor to overtake. */
    private static final int ACCOUNTS_AT_A_TIME = 8;

    private static final int MILLIS_PER_TURN = 200;

    private final Shop shop;
    private final Journal journal;
    private final AtomicInteger nextOrder;

    Customers(Shop shop, Journal journal, int firstOrder) {
        this.shop = shop;
        this.journal = journal;
        this.nextOrder = new AtomicInteger(firstOrder);
    }

    void orderWhile(BooleanSupplier open) throws InterruptedException, ExecutionException {
        Callable<Void> customer = () -> {
            while (open.getAsBoolean()) {
                order();
                Thread.sleep(ThreadLocalRandom.current().nextInt(LONGEST_PAUSE_MILLIS));
            }
            return null;
        };
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            for (Future<Void> thread : threads.invokeAll(Collections.nCopies(THREADS, customer))) {
                thread.get();
            }
        } finally {
            threads.shutdown();
        }
    }

    private void order() {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        long turn = System.currentTimeMillis() / MILLIS_PER_TURN;
        int account = (int) ((turn * ACCOUNTS_AT_A_TIME + random.nextInt(ACCOUNTS_AT_A_TIME)) % ACCOUNTS);
        int count = random.nextInt(5) == 0 ? 3 : 1;
        int first = nextOrder.getAndAdd(count);
        List<Integer> numbers = IntStream.range(first, first + count).boxed().toList();
        Fate fate = switch (random.nextInt(20)) {
            case 0 -> Fate.THROWS;
            case 1 -> Fate.FAILS_TO_COMMIT;
            default -> Fate.COMMITS;
        };
        long start = System.currentTimeMillis();
        try {
            if (shop.place(account, numbers, fate)) {
                note(Event.COMMITTED, numbers);
            }
        } catch (RuntimeException failure) {
            if (fate != Fate.COMMITS
                    && (failure instanceof Declined || failure instanceof DataIntegrityViolationException)) {
                note(Event.ROLLED_BACK, numbers);
            } else {
                // The transaction may have committed all the same.
                numbers.forEach(number -> journal.writeFailure(number, start, failure));
            }
        }
    }

    private void note(Event event, List<Integer> numbers) {
        numbers.forEach(number -> journal.write(new Note(event, number)));
    }
}
