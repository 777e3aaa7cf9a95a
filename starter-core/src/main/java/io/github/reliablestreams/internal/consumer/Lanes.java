package io.github.reliablestreams.internal.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.store.Fetched;
import io.github.reliablestreams.internal.store.GroupStore;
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

/**
 * One partition's unfinished entries by key, and whose turn it is. An entry that would wait long is parked in Redis and
 * kept as an id, so it takes no lease and next to no memory. Each method that returns deliveries gives them their turn.
 */
final class Lanes {

    /** Enough waiting entries to keep a fast handler busy during the next read. */
    private static final int READ_AHEAD = 1500;

    private static final long LONGEST_HOLD = MILLISECONDS.toNanos(500);

    /** An entry with this many ids ahead of it is parked at once. */
    private static final int LONG_QUEUE = 100;

    /** An operator may free a key by acknowledging its entry, so long waits are checked, this many in a second. */
    private static final int CHECKS_A_SECOND = 1000;

    private static final int BYTES_OF_A_LANE = 250;
    private static final int BYTES_OF_AN_ID = 24;

    private final long messagesAtOnce;
    private final long mostBytes;
    private final Consumer<Delivery> park;
    private final Runnable wakeReader;

    private final Map<String, Lane> byKey = new HashMap<>();
    private final Set<Lane> holding = new HashSet<>();
    private final Queue<Lane> toClaim = new PriorityQueue<>((one, other) -> Long.signum(one.askAt - other.askAt));
    private final Queue<Lane> suspects = new ArrayDeque<>();

    private int held;
    private int blocked;
    private long ids;
    private long bytesOfLanes;

    Lanes(long messagesAtOnce, long mostBytes, Consumer<Delivery> park, Runnable wakeReader) {
        this.messagesAtOnce = messagesAtOnce;
        this.mostBytes = mostBytes;
        this.park = park;
        this.wakeReader = wakeReader;
    }

    /** Tells whether to read on. Past a long queue, that is only worth it to find work for an idle worker. */
    synchronized boolean wantMore() {
        return held < READ_AHEAD && (ids < READ_AHEAD || byKey.size() - blocked < messagesAtOnce) && !isFull();
    }

    /** If there is no memory to read on, returns the id that holds up the longest of the waiting lanes. */
    synchronized Optional<String> obstacle() {
        return !isFull()
                ? Optional.empty()
                : toClaim.stream()
                        .filter(lane -> lane.blocked)
                        .max(Comparator.comparingInt(Lane::idCount))
                        .map(Lane::firstId);
    }

    synchronized boolean isEmpty() {
        return byKey.isEmpty();
    }

    synchronized boolean hasIds() {
        return ids > 0;
    }

    /** Returns those of these entries that are kept as ids behind others of their keys. */
    synchronized Set<String> behindOthers(List<String> among) {
        Set<EntryId> sought = among.stream().map(EntryId::parse).collect(Collectors.toSet());
        return byKey.values().stream()
                .flatMap(Lane::idsBehindOthers)
                .filter(sought::contains)
                .map(EntryId::toString)
                .collect(Collectors.toSet());
    }

    /** Adds entries that have just been read. */
    synchronized List<Delivery> add(List<Delivery> read) {
        List<Delivery> ready = new ArrayList<>();
        for (Delivery delivery : read) {
            Lane lane = laneOf(keyOf(delivery));
            if (lane.isEmpty()) {
                start(lane, delivery, ready);
                continue;
            }
            lane.held.add(delivery);
            holding.add(lane);
            held++;
            if (lane.blocked || lane.idCount() >= LONG_QUEUE) {
                parkHeld(lane);
            }
        }
        return ready;
    }

    /** Adds an entry that was already pending. */
    synchronized void add(String id, String key) {
        Lane lane = laneOf(key);
        if (lane.isEmpty()) {
            askIn(lane, 0);
        }
        parkHeld(lane);
        lane.addLastId(id);
        ids++;
    }

    /** Moves on from entries that are acknowledged. Of any other that was let go, only Redis knows the state. */
    synchronized List<Delivery> advance(List<Delivery> released) {
        List<Delivery> ready = new ArrayList<>();
        boolean wanted = wantMore();
        int asking = toClaim.size();
        for (Delivery delivery : released) {
            Lane lane = byKey.get(keyOf(delivery));
            if (lane == null || !delivery.equals(lane.current)) {
                continue;
            }
            lane.current = null;
            if (delivery.isAcknowledged()) {
                next(lane, ready);
            } else {
                lane.addFirstId(delivery.id());
                ids++;
                askIn(lane, delivery.delayMillis());
            }
        }
        if (toClaim.size() > asking || (!wanted && wantMore())) {
            wakeReader.run();
        }
        return ready;
    }

    /** Returns 0 if a lane's first id may be claimed, and {@link Long#MAX_VALUE} if none waits for that. */
    synchronized long millisUntilDue() {
        return toClaim.isEmpty() ? Long.MAX_VALUE : DueClock.millisUntil(toClaim.element().askAt);
    }

    /** Takes lanes to ask about, which stay still until they are passed to {@link #claimed}. */
    synchronized List<Lane> takeDue() {
        List<Lane> due = new ArrayList<>();
        while (due.size() < GroupStore.PAGE && millisUntilDue() == 0) {
            due.add(toClaim.remove());
        }
        return due;
    }

    synchronized boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    synchronized Lane takeSuspect() {
        return suspects.remove();
    }

    synchronized List<String> firstIds(List<Lane> lanes) {
        return lanes.stream().map(Lane::firstId).toList();
    }

    /** Applies the answer to a claim of at most so many. An id that was neither given nor refused is finished. */
    synchronized List<Delivery> claimed(List<Lane> asked, int most, List<Delivery> given, Map<String, Long> refused) {
        Map<String, Delivery> byId = given.stream()
                .collect(Collectors.toMap(Delivery::id, delivery -> delivery, (one, other) -> one, HashMap::new));
        List<Delivery> ready = new ArrayList<>();
        for (Lane lane : asked) {
            if (given.size() == most && byId.isEmpty()) {
                // The claim ended before this one, which keeps its place.
                toClaim.add(lane);
                continue;
            }
            String id = lane.firstId();
            Delivery delivery = byId.remove(id);
            Long wait = refused.get(id);
            if (wait != null) {
                askIn(lane, wait);
                continue;
            }
            lane.removeFirstId();
            ids--;
            setBlocked(lane, false);
            if (delivery != null) {
                start(lane, delivery, ready);
            } else {
                next(lane, ready);
            }
        }
        return ready;
    }

    synchronized void parkThoseThatWaitLong() {
        long cutoff = System.nanoTime() - LONGEST_HOLD;
        List<Lane> slow = holding.stream()
                .filter(lane -> lane.held.element().fetchedAt() - cutoff < 0)
                .toList();
        if (!slow.isEmpty()) {
            slow.forEach(this::parkHeld);
            wakeReader.run();
        }
    }

    synchronized void parkAll() {
        List.copyOf(holding).forEach(this::parkHeld);
    }

    /** Forgets all but the entries that have their turn. One that is deleted meanwhile has its key only here. */
    synchronized void clear() {
        parkAll();
        byKey.values().removeIf(lane -> lane.current == null);
        byKey.values().forEach(Lane::clearIds);
        toClaim.clear();
        suspects.clear();
        blocked = 0;
        ids = 0;
        bytesOfLanes = byKey.values().stream().mapToLong(Lanes::bytesOf).sum();
    }

    private boolean isFull() {
        return bytesOfLanes + ids * BYTES_OF_AN_ID >= mostBytes;
    }

    private static long bytesOf(Lane lane) {
        return (long) BYTES_OF_A_LANE + lane.key.length();
    }

    private static String keyOf(Delivery delivery) {
        return Fields.asText(delivery.entry().fields().key());
    }

    private Lane laneOf(String key) {
        Lane lane = byKey.get(key);
        if (lane == null) {
            lane = new Lane(key);
            byKey.put(key, lane);
            bytesOfLanes += bytesOf(lane);
        }
        return lane;
    }

    private static void start(Lane lane, Delivery delivery, List<Delivery> ready) {
        lane.current = delivery;
        ready.add(delivery);
    }

    private void next(Lane lane, List<Delivery> ready) {
        if (lane.idCount() > 0) {
            askIn(lane, 0);
        } else if (lane.held.isEmpty()) {
            byKey.remove(lane.key);
            bytesOfLanes -= bytesOf(lane);
        } else {
            start(lane, lane.held.remove(), ready);
            held--;
            if (lane.held.isEmpty()) {
                holding.remove(lane);
            }
        }
    }

    /** Plans the claim of a lane's first id. It takes a wait as in {@link Fetched#refused}. */
    private void askIn(Lane lane, long millis) {
        setBlocked(lane, millis != 0);
        if (lane.blocked) {
            parkHeld(lane);
        }
        long untilCheck = Math.max(1000L * blocked / CHECKS_A_SECOND, 1000);
        lane.askAt = System.nanoTime() + MILLISECONDS.toNanos(Math.min(millis, untilCheck));
        (millis == Fetched.SUSPECT ? suspects : toClaim).add(lane);
    }

    private void setBlocked(Lane lane, boolean now) {
        blocked += Boolean.compare(now, lane.blocked);
        lane.blocked = now;
    }

    private void parkHeld(Lane lane) {
        holding.remove(lane);
        for (Delivery delivery = lane.held.poll(); delivery != null; delivery = lane.held.poll()) {
            lane.addLastId(delivery.id());
            held--;
            ids++;
            park.accept(delivery);
        }
    }
}
