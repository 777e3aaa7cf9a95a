package io.github.reliablestreams.internal.order;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.store.Fetched;
import io.github.reliablestreams.internal.store.GroupStore;
import io.github.reliablestreams.internal.task.Loop;
import io.micrometer.core.instrument.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One partition's unfinished entries by key, and whose turn it is. An entry that would wait long is parked in Redis and
 * kept as an id, so it takes no lease and next to no memory. A quick key claims its parked entries back in runs, so that
 * it doesn't pay a round trip for each. Each method that returns deliveries gives them their turn.
 */
final class KeyQueues {

    /** How long a key may take to get through the entries that it holds, unless the lease is short or room is needed. */
    private static final long LONGEST_HOLD = SECONDS.toNanos(3);

    /** An operator may free a key by acknowledging its entry, so long waits are checked, this many in a second. */
    private static final int CHECKS_A_SECOND = 1000;

    private final long messagesAtOnce;
    private final ReadAheadBudget budget;
    private final long longestHold;
    private final Clock clock;
    private final Consumer<Delivery> park;
    private final Runnable wakeReader;

    private final Map<String, KeyQueue> byKey = new HashMap<>();
    private final Set<KeyQueue> holding = new HashSet<>();
    private final Queue<KeyQueue> toClaim = new PriorityQueue<>((one, other) -> Long.signum(one.askAt - other.askAt));
    private final Queue<KeyQueue> suspects = new ArrayDeque<>();

    private int blocked;

    KeyQueues(
            long messagesAtOnce,
            long bytesOfListener,
            int partitions,
            Duration lease,
            Clock clock,
            Consumer<Delivery> park,
            Runnable wakeReader) {
        this.messagesAtOnce = messagesAtOnce;
        this.budget = new ReadAheadBudget(bytesOfListener, partitions);
        this.longestHold = Math.min(Math.max(lease.toNanos() / 5, KeyQueue.PACING), LONGEST_HOLD);
        this.clock = clock;
        this.park = park;
        this.wakeReader = wakeReader;
    }

    synchronized boolean wantMore() {
        return budget.allowsReading(hasIdleWorkers());
    }

    /** If there is no memory to read on, returns the id that holds up the longest of the waiting queues. */
    synchronized Optional<String> obstacle() {
        return !budget.isFull()
                ? Optional.empty()
                : toClaim.stream()
                        .filter(queue -> queue.blocked)
                        .max(Comparator.comparingInt(KeyQueue::idCount))
                        .map(KeyQueue::firstId);
    }

    synchronized boolean isEmpty() {
        return byKey.isEmpty();
    }

    synchronized boolean hasIds() {
        return budget.hasIds();
    }

    /** Returns those of these entries that are kept as ids behind others of their keys. */
    synchronized Set<String> behindOthers(List<String> among) {
        Set<EntryId> sought = among.stream().map(EntryId::parse).collect(Collectors.toSet());
        return byKey.values().stream()
                .flatMap(KeyQueue::idsBehindOthers)
                .filter(sought::contains)
                .map(EntryId::toString)
                .collect(Collectors.toSet());
    }

    /** Adds entries that have just been read. */
    synchronized List<Delivery> add(List<Delivery> read) {
        List<Delivery> ready = new ArrayList<>();
        for (Delivery delivery : read) {
            KeyQueue queue = queueOf(keyOf(delivery));
            if (queue.isEmpty()) {
                start(queue, delivery, ready);
            } else if (queue.idCount() == 0) {
                hold(queue, delivery);
            } else {
                queue.addLastId(delivery.id());
                budget.addId();
                park.accept(delivery);
            }
        }
        return ready;
    }

    /** Adds an entry that was already pending. */
    synchronized void add(String id, String key) {
        KeyQueue queue = queueOf(key);
        if (queue.isEmpty()) {
            askIn(queue, 0);
        }
        queue.addLastId(id);
        budget.addId();
    }

    /** Moves on from entries that are acknowledged. Of any other that was let go, only Redis knows the state. */
    synchronized List<Delivery> advance(List<Delivery> released, boolean acknowledged) {
        List<Delivery> ready = new ArrayList<>();
        boolean wanted = wantMore();
        int asking = toClaim.size();
        for (Delivery delivery : released) {
            KeyQueue queue = byKey.get(keyOf(delivery));
            if (queue == null || !delivery.equals(queue.current)) {
                continue;
            }
            queue.current = null;
            if (acknowledged) {
                queue.noteFinished(delivery, clock);
                next(queue, ready);
            } else {
                parkHeld(queue);
                queue.followers = 0;
                queue.addFirstId(delivery.id());
                budget.addId();
                askIn(queue, delivery.isConcluded() ? delivery.outcome().delayMillis() : 0);
            }
        }
        if (toClaim.size() > asking || (!wanted && wantMore())) {
            wakeReader.run();
        }
        return ready;
    }

    /** Returns 0 if a queue's first id may be claimed, and {@link Loop#IDLE} if none waits for that. */
    synchronized long nanosUntilDue() {
        return toClaim.isEmpty() ? Loop.IDLE : Math.max(toClaim.element().askAt - clock.monotonicTime(), 0);
    }

    synchronized void askAboutAllNow() {
        long now = clock.monotonicTime();
        // With equal times, any order of the heap is right.
        toClaim.forEach(queue -> queue.askAt = now);
    }

    /** Takes queues to ask about, which stay still until they are passed to {@link #claimed}. */
    synchronized List<KeyQueue> takeDue() {
        List<KeyQueue> due = new ArrayList<>();
        while (due.size() < GroupStore.SCRIPT_PAGE && nanosUntilDue() == 0) {
            due.add(toClaim.remove());
        }
        return due;
    }

    synchronized boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    /** Like {@link #takeDue}, for the queues whose first entry is a suspect. */
    synchronized List<KeyQueue> takeSuspects() {
        return Stream.generate(suspects::remove)
                .limit(Math.min(suspects.size(), GroupStore.SCRIPT_PAGE))
                .toList();
    }

    synchronized List<String> firstIds(List<KeyQueue> queues) {
        return queues.stream().map(KeyQueue::firstId).toList();
    }

    /** Returns each queue's first id and its followers, which never add up to enough to stop the reading. */
    synchronized List<String> runs(List<KeyQueue> queues) {
        int spare = Math.max(Math.min(GroupStore.SCRIPT_PAGE - queues.size(), budget.roomToHold()), 0);
        List<String> runs = new ArrayList<>(queues.size());
        for (KeyQueue queue : queues) {
            int followers = Math.min(Math.min(queue.followers, queue.idCount() - 1), spare);
            runs.add(queue.firstIds(1 + followers));
            spare -= followers;
        }
        return runs;
    }

    /** Applies the answer to a claim for at most so many keys. A first id that was neither given nor refused is finished. */
    synchronized List<Delivery> claimed(
            List<KeyQueue> asked, int most, List<Delivery> given, Map<String, Long> refused) {
        Map<String, Delivery> byId = given.stream()
                .collect(Collectors.toMap(Delivery::id, delivery -> delivery, (one, other) -> one, HashMap::new));
        List<Delivery> ready = new ArrayList<>();
        for (KeyQueue queue : asked) {
            if (ready.size() == most) {
                // The claim ended before this one, which keeps its place.
                toClaim.add(queue);
                continue;
            }
            String id = queue.firstId();
            Delivery delivery = byId.remove(id);
            Long wait = refused.get(id);
            if (wait != null) {
                askIn(queue, wait);
                continue;
            }
            queue.removeFirstId();
            budget.removeId();
            setBlocked(queue, false);
            if (delivery == null) {
                next(queue, ready);
                continue;
            }
            start(queue, delivery, ready);
            while (queue.idCount() > 0 && byId.containsKey(queue.firstId())) {
                hold(queue, byId.remove(queue.firstId()));
                queue.removeFirstId();
                budget.removeId();
            }
        }
        return ready;
    }

    /** Tells whether any entries still wait with their bodies. */
    synchronized boolean parkThoseThatWaitLong() {
        long now = clock.monotonicTime();
        long allowed = budget.isCrowded() && hasIdleWorkers() ? KeyQueue.PACING : longestHold;
        List<KeyQueue> slow = new ArrayList<>();
        for (KeyQueue queue : holding) {
            if (!queue.checkPace(now, allowed)) {
                slow.add(queue);
            }
        }
        if (!slow.isEmpty()) {
            slow.forEach(this::parkHeld);
            wakeReader.run();
        }
        return !holding.isEmpty();
    }

    synchronized void parkAll() {
        List.copyOf(holding).forEach(this::parkHeld);
    }

    /** Forgets all but the entries that have their turn. One that is deleted meanwhile has its key only here. */
    synchronized void clear() {
        parkAll();
        byKey.values().removeIf(queue -> queue.current == null);
        byKey.values().forEach(KeyQueue::clearIds);
        toClaim.clear();
        suspects.clear();
        blocked = 0;
        budget.clearQueuesAndIds();
        byKey.keySet().forEach(budget::addQueue);
    }

    private boolean hasIdleWorkers() {
        return byKey.size() - blocked < messagesAtOnce;
    }

    private static String keyOf(Delivery delivery) {
        return Fields.asText(delivery.entry().fields().key());
    }

    private KeyQueue queueOf(String key) {
        KeyQueue queue = byKey.get(key);
        if (queue == null) {
            queue = new KeyQueue(key);
            byKey.put(key, queue);
            budget.addQueue(key);
        }
        return queue;
    }

    private static void start(KeyQueue queue, Delivery delivery, List<Delivery> ready) {
        queue.current = delivery;
        ready.add(delivery);
    }

    private void hold(KeyQueue queue, Delivery delivery) {
        queue.held.add(delivery);
        if (holding.add(queue)) {
            queue.beginPacing(delivery.receivedAt());
        }
        budget.addHeld(delivery);
    }

    private Delivery takeHeld(KeyQueue queue) {
        Delivery delivery = queue.held.remove();
        if (queue.held.isEmpty()) {
            holding.remove(queue);
        }
        budget.removeHeld(delivery);
        return delivery;
    }

    private void next(KeyQueue queue, List<Delivery> ready) {
        if (!queue.held.isEmpty()) {
            start(queue, takeHeld(queue), ready);
        } else if (queue.idCount() > 0) {
            askIn(queue, 0);
        } else {
            byKey.remove(queue.key);
            budget.removeQueue(queue.key);
        }
    }

    /** Plans the claim of a queue's first id. It takes a wait as in {@link Fetched#refused}. */
    private void askIn(KeyQueue queue, long millis) {
        setBlocked(queue, millis != 0);
        long untilCheck = Math.max(1000L * blocked / CHECKS_A_SECOND, 1000);
        queue.askAt = clock.monotonicTime() + MILLISECONDS.toNanos(Math.min(millis, untilCheck));
        (millis == Fetched.SUSPECT ? suspects : toClaim).add(queue);
    }

    private void setBlocked(KeyQueue queue, boolean now) {
        blocked += Boolean.compare(now, queue.blocked);
        queue.blocked = now;
    }

    private void parkHeld(KeyQueue queue) {
        queue.held.descendingIterator().forEachRemaining(delivery -> queue.addFirstId(delivery.id()));
        while (!queue.held.isEmpty()) {
            budget.addId();
            park.accept(takeHeld(queue));
        }
    }
}
