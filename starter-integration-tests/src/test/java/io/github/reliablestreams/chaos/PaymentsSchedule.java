package io.github.reliablestreams.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SplittableRandom;

/** The faults of the PostgreSQL deployment, which follow from the seed alone. Each round has every kind. */
final class PaymentsSchedule {

    enum Kind {
        KILL,
        SHORT_FREEZE,
        LONG_FREEZE,
        REDIS_CUT,
        REDIS_BLACKHOLE,
        DATABASE_CUT,
        REDIS_FAILOVER,
        REDIS_OUTAGE,
        FULL_SERVER,
        DATABASE_RESTART;

        String label() {
            return name().toLowerCase(Locale.ROOT).replace('_', ' ').replace("redis", "Redis");
        }
    }

    /**
     * @param target an instance from 0, the producers first. A fault of a server has none
     * @param millis how long a freeze lasts, or a server stays down or full
     * @param requestsArrive whether Redis gets the last requests of a killed or frozen instance at once. If not, it
     *     gets them after the freeze, or never
     * @param pause the time from this step to the next. A freeze goes on meanwhile
     */
    record Step(Kind kind, int target, long millis, boolean requestsArrive, long pause) {}

    static final int PRODUCERS = 2;
    static final int CONSUMERS = 2;

    private static final int NO_TARGET = -1;
    private static final long OUTAGE_MILLIS = 60_000;

    private final SplittableRandom random;
    private int rounds;

    PaymentsSchedule(SplittableRandom random) {
        this.random = random;
    }

    /** A round for the test suite, without the faults that take long. The kill with the slow takeover comes first. */
    static List<Step> briefRound() {
        return List.of(
                new Step(Kind.KILL, PRODUCERS, 0, false, 0),
                new Step(Kind.KILL, 0, 0, true, 500),
                new Step(Kind.DATABASE_CUT, 1, 0, false, 500),
                new Step(Kind.REDIS_CUT, PRODUCERS + 1, 0, false, 500),
                new Step(Kind.SHORT_FREEZE, 1, 2000, false, 2500),
                new Step(Kind.FULL_SERVER, NO_TARGET, 1500, false, 1000),
                new Step(Kind.REDIS_FAILOVER, NO_TARGET, 0, false, 1000),
                new Step(Kind.DATABASE_RESTART, NO_TARGET, 0, false, 2000));
    }

    List<Step> nextRound() {
        // In every second round the long freezes are left alone, so that the other instances do take over.
        boolean calm = rounds++ % 2 == 0;
        List<Step> steps = new ArrayList<>();
        for (boolean producer : new boolean[] {true, false}) {
            steps.add(new Step(Kind.KILL, instance(producer), 0, true, pause()));
            steps.add(new Step(Kind.KILL, instance(producer), 0, false, pause()));
            long freeze = random.nextLong(33_000, 40_000);
            steps.add(new Step(
                    Kind.LONG_FREEZE, instance(producer), freeze, random.nextBoolean(), pause() + (calm ? freeze : 0)));
            steps.add(step(Kind.DATABASE_CUT, instance(producer), 0));
        }
        steps.add(step(Kind.SHORT_FREEZE, instance(random.nextBoolean()), random.nextLong(1000, 6000)));
        steps.add(step(Kind.REDIS_CUT, instance(random.nextBoolean()), 0));
        steps.add(step(Kind.REDIS_BLACKHOLE, instance(random.nextBoolean()), 0));
        steps.add(step(Kind.REDIS_FAILOVER, NO_TARGET, random.nextLong(0, 7000)));
        steps.add(step(Kind.REDIS_OUTAGE, NO_TARGET, OUTAGE_MILLIS));
        steps.add(step(Kind.FULL_SERVER, NO_TARGET, random.nextLong(5000, 20_000)));
        steps.add(step(Kind.DATABASE_RESTART, NO_TARGET, random.nextLong(0, 7000)));
        Collections.shuffle(steps, new Random(random.nextLong()));
        return steps;
    }

    private Step step(Kind kind, int target, long millis) {
        return new Step(kind, target, millis, random.nextBoolean(), pause());
    }

    private int instance(boolean producer) {
        return producer ? random.nextInt(PRODUCERS) : PRODUCERS + random.nextInt(CONSUMERS);
    }

    private long pause() {
        return random.nextLong(1000, 4000);
    }
}
