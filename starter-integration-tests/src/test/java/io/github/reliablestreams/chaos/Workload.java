package io.github.reliablestreams.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What is sent, and what becomes of each message. All of it follows from the message's number. */
final class Workload {

    static final String ORDERS = "orders";
    static final String EVENTS = "events";
    static final int PARTITIONS = 8;

    /** The streams of the messages with a schedule id. Only the second has partitions. */
    static final String REMINDERS = "reminders";

    static final String DEADLINES = "deadlines";
    static final int DEADLINE_PARTITIONS = 3;

    static final int KEYS = 1000;
    static final String CONCURRENCY = "16";

    /** How many messages are sent at once, all to one stream. */
    static final int BURST = 80;

    /** Slow messages see to it that a consumer is in the middle of some whenever a fault hits it. */
    static final long SLOW_MILLIS = 1000;

    /** The last burst of each such cycle is of events. */
    private static final int CYCLE = 4 * BURST;

    /** Events of one key come in a row, so that each would overtake the one before if it could. */
    private static final int EVENTS_IN_A_ROW = 4;

    enum Group {
        /** Runs each message. */
        SHIPPING(ORDERS),
        /** Runs each order once, by its idempotency key. */
        BILLING(ORDERS),
        /** Runs each message, in batches. */
        SEARCH(ORDERS),
        /** Runs each key's events in order. */
        TRACKING(EVENTS);

        private final String stream;

        Group(String stream) {
            this.stream = stream;
        }

        boolean gets(int number) {
            return stream.equals(Workload.stream(number));
        }

        /** The Redis keys that the group reads. */
        List<String> partitions() {
            return stream.equals(ORDERS) ? List.of(stream) : partitionsOf(stream);
        }

        /** Names the piece of work that this message is to the group. Two runs of one piece are a retry or a repeat. */
        int work(int number) {
            return this == BILLING ? order(number) : number;
        }

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Message(int number, int order) {

        static Message numbered(int number) {
            return new Message(number, Workload.order(number));
        }
    }

    private Workload() {}

    /** A single round goes easier, as its deployments share the machine. It still reaches every key in 32 s. */
    static int messagesPerSecond(Duration length) {
        return length.isZero() ? 500 : 2500;
    }

    /** How long the events take to reach every key twice, so that a full server can't keep any key from the run. */
    static long leastMillis(Duration length) {
        return 2 * 1000L * KEYS * EVENTS_IN_A_ROW * (CYCLE / BURST) / messagesPerSecond(length);
    }

    static List<String> partitionsOf(String stream) {
        return IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> stream + ":" + partition)
                .toList();
    }

    static List<String> keysWithScheduleIds() {
        return Stream.concat(
                        Stream.of(REMINDERS), partitionsOf(DEADLINES).stream().limit(DEADLINE_PARTITIONS))
                .toList();
    }

    /** The Redis keys of all four streams. */
    static List<String> redisKeys() {
        return Stream.of(List.of(ORDERS), partitionsOf(EVENTS), keysWithScheduleIds())
                .flatMap(List::stream)
                .toList();
    }

    static String stream(int number) {
        return isEvent(number) ? EVENTS : ORDERS;
    }

    static boolean isEvent(int number) {
        return number % CYCLE >= CYCLE - BURST;
    }

    static int key(int event) {
        int eventsBefore = event / CYCLE * BURST + event % BURST;
        return eventsBefore / EVENTS_IN_A_ROW % KEYS;
    }

    static boolean isDelayed(int number) {
        return isEvent(number) && number % 19 == 0;
    }

    static long delayMillis(int number) {
        return 1000L + number % 4000;
    }

    /** One message in a hundred is for the same order as the one before it. */
    static int order(int number) {
        return number % 100 == 1 ? number - 1 : number;
    }

    static boolean isSlow(int number) {
        return number % 199 == 0;
    }

    static boolean failsForGood(int number) {
        return number % 1000 == 777;
    }

    /** Whether a batch handler throws for this message, which fails its whole batch, instead of naming it. */
    static boolean failsItsBatch(int number, int attempt) {
        return attempt == 1 && number % 1000 == 350;
    }

    static Run.Ending ending(int number, int attempt) {
        if (attempt == 1 && (number % 100 == 50 || failsForGood(number))) {
            return Run.Ending.FAILED;
        }
        return failsForGood(number) ? Run.Ending.REJECTED : Run.Ending.SUCCEEDED;
    }
}
