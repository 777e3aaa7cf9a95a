package io.github.reliablestreams.chaos;

import java.util.Locale;

/** What is sent, and what becomes of each message. All of it follows from the message's number. */
final class Workload {

    static final String STREAM = "orders";
    static final int MESSAGES_PER_SECOND = 800;
    static final String CONCURRENCY = "16";

    /** Slow messages see to it that a consumer is in the middle of some whenever a fault hits it. */
    static final long SLOW_MILLIS = 1000;

    enum Group {
        /** Runs each message. */
        SHIPPING,
        /** Runs each order once, by its idempotency key. */
        BILLING;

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

    static Run.Ending ending(int number, int attempt) {
        if (attempt == 1 && (number % 100 == 50 || failsForGood(number))) {
            return Run.Ending.FAILED;
        }
        return failsForGood(number) ? Run.Ending.REJECTED : Run.Ending.SUCCEEDED;
    }
}
