package io.github.reliablestreams.internal.delivery;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.reliablestreams.internal.observe.Outage;
import io.github.reliablestreams.internal.redis.ConsumerName;
import io.github.reliablestreams.internal.redis.DeadLetter;
import io.github.reliablestreams.internal.redis.DeadLetterStore;
import io.github.reliablestreams.internal.redis.GroupReader;
import io.github.reliablestreams.internal.redis.GroupStore;
import io.github.reliablestreams.internal.redis.GroupStore.Ownership;
import io.github.reliablestreams.internal.redis.RedisFailure;
import io.github.reliablestreams.internal.redis.WaitingLetterStore;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;

/**
 * Writes one stream key's dead letters. A letter that Redis won't take is left waiting in Redis, so that it holds up
 * neither the listener nor its stop, and any instance writes it later.
 */
public final class DeadLetterWriter {

    static final int AT_ONCE = 100;

    /** Once a group has had nothing but waiting letters for this long, nothing else is going to make room. */
    private static final long STALL = SECONDS.toNanos(3);

    private final GroupStore group;
    private final DeadLetterStore stream;
    private final WaitingLetterStore waiting;
    private final BooleanSupplier makeRoom;
    private final DeliveryReport report;
    private final Executor threads;
    private final Outage outage;
    private final Outage acknowledging;

    /** Held while waiting letters are being written, and for good after a stop. */
    private final Semaphore catchingUp = new Semaphore(1);

    private volatile boolean stopped;
    private volatile boolean serverIsFull;

    /** Each try goes on after the last, so that a letter that is too large for the room left holds up no other. */
    private String triedUpTo = GroupReader.BEGINNING;

    /** Waiting letters that are safe now, and whose entries have yet to be acknowledged. */
    private List<DeadLetter> written = List.of();

    private volatile long onlyLettersSince = System.nanoTime();

    /** The entries of the last page that was written past the memory limit. */
    private List<String> lastForced = List.of();

    /**
     * Creates the writer for one consumer.
     *
     * @param makeRoom frees memory on the dead letters' server, and tells whether there was any to free
     */
    public DeadLetterWriter(
            GroupStore group,
            DeadLetterStore stream,
            BooleanSupplier makeRoom,
            DeliveryReport report,
            Executor threads,
            Outage outage,
            Outage acknowledging) {
        this.group = group;
        this.stream = stream;
        this.waiting = group.waitingLetters();
        this.makeRoom = makeRoom;
        this.report = report;
        this.threads = threads;
        this.outage = outage;
        this.acknowledging = acknowledging;
    }

    /**
     * Writes letters whose entries this consumer owns. Each is then either safe, or no longer this consumer's.
     *
     * @param anyDeleted whether an entry is no longer in the stream, so that its letter can't wait there
     */
    void writeOrLeave(List<DeadLetter> letters, boolean anyDeleted) {
        // While writing fails, the waiting letters are what finds out that it works again.
        if (anyDeleted || !outage.isOngoing()) {
            tryToWrite(letters);
        }
        leaveUnwritten(group.consumer(), letters);
    }

    /** Takes how many of the group's pending entries wait for their letters, and writes those on another thread. */
    public void noteWaiting(long letters, long pending) {
        if (letters == 0 || letters < pending) {
            onlyLettersSince = System.nanoTime();
        }
        if (letters == 0) {
            outage.succeeded();
            acknowledging.succeeded();
        } else if (catchingUp.tryAcquire()) {
            threads.execute(this::catchUp);
        }
    }

    /** Waits for the page of waiting letters that is being written, which would otherwise be written twice. */
    public void stop() {
        stopped = true;
        catchingUp.acquireUninterruptibly();
    }

    private void catchUp() {
        long startedAt = System.nanoTime();
        try {
            // The first page is a single letter, which makes trying cheap for as long as it fails.
            int most = 1;
            while (acknowledgeWritten() && !stopped && writeWaiting(most)) {
                most = AT_ONCE;
            }
        } catch (RuntimeException failure) {
            outage.failed(failure, startedAt);
        } finally {
            catchingUp.release();
        }
    }

    /** Writes one page, and tells whether to go on. */
    private boolean writeWaiting(int most) {
        WaitingLetterStore.Taken page = waiting.take(triedUpTo, most);
        page.lost().forEach(id -> report.lost(group.key(), id));
        List<DeadLetter> letters = page.letters();
        if (letters.isEmpty()) {
            boolean passedSome = !triedUpTo.equals(GroupReader.BEGINNING);
            triedUpTo = GroupReader.BEGINNING;
            return !page.lost().isEmpty() || (passedSome && writeWaiting(most));
        }
        triedUpTo = letters.get(letters.size() - 1).entry().id();

        tryToWrite(letters);
        if (letters.stream().noneMatch(DeadLetter::isSafe) && mayForce()) {
            letters = letters.stream().map(DeadLetter::aboutAsLargeAsItsEntry).toList();
            force(letters);
        }
        written = letters.stream().filter(DeadLetter::isSafe).toList();
        written.forEach(report::deadLettered);
        leaveUnwritten(ConsumerName.WAITING_LETTERS, letters);
        return !written.isEmpty();
    }

    /** Tells whether every letter that is written has its entry acknowledged. */
    private boolean acknowledgeWritten() {
        long startedAt = System.nanoTime();
        try {
            if (!written.isEmpty()) {
                waiting.finish(written);
                written = List.of();
                acknowledging.succeeded();
            }
            return true;
        } catch (RedisFailure failure) {
            acknowledging.failed(failure, startedAt);
            return false;
        }
    }

    /**
     * On a server that waiting letters fill, no letter can be written until an entry is trimmed, and no entry until its
     * letter is written. So a page goes past the memory limit, and the next follows only once that one's entries are gone.
     */
    private boolean mayForce() {
        return serverIsFull
                && System.nanoTime() - onlyLettersSince >= STALL
                && (lastForced.isEmpty() || waiting.deleteFinished(lastForced));
    }

    private void force(List<DeadLetter> letters) {
        long startedAt = System.nanoTime();
        try {
            stream.force(letters);
            lastForced = letters.stream().map(letter -> letter.entry().id()).toList();
        } catch (RedisFailure failure) {
            outage.failed(failure, startedAt);
        }
    }

    private void tryToWrite(List<DeadLetter> letters) {
        long startedAt = System.nanoTime();
        try {
            stream.write(letters);
            outage.succeeded();
        } catch (RedisFailure failure) {
            serverIsFull = failure.kind() == RedisFailure.Kind.OUT_OF_MEMORY;
            if (serverIsFull && !stopped && makeRoom.getAsBoolean()) {
                tryToWrite(unwritten(letters));
            } else {
                outage.failed(failure, startedAt);
            }
        }
    }

    private void leaveUnwritten(String owner, List<DeadLetter> letters) {
        List<DeadLetter> unwritten = unwritten(letters);
        List<Ownership> found = unwritten.isEmpty() ? List.of() : waiting.leave(owner, unwritten, serverIsFull);
        for (int i = 0; i < found.size(); i++) {
            if (found.get(i) == Ownership.DELETED) {
                report.lost(group.key(), unwritten.get(i).entry().id());
            }
        }
    }

    private static List<DeadLetter> unwritten(List<DeadLetter> letters) {
        return letters.stream().filter(letter -> !letter.isSafe()).toList();
    }
}
