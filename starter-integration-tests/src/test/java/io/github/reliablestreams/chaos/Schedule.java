package io.github.reliablestreams.chaos;

import io.github.reliablestreams.chaos.Fault.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;

/** One deployment's faults, which follow from the seed alone. They come in rounds, with every kind in each. */
final class Schedule {

    /**
     * @param target a consumer from 0, or {@link #SENDER}; for a failover or a full server, which of three keys
     *     has its primary hit
     * @param millis how long a freeze lasts, or a server stays down or full
     * @param pause the time from this step to the next. A freeze goes on meanwhile
     */
    record Step(Kind kind, int target, long millis, long pause) {}

    static final int CONSUMERS = 3;
    static final int SENDER = CONSUMERS;

    /** Leaves a kill alone for longer than its takeover may take. */
    private static final long CALM_MILLIS = Report.TAKEOVER_TARGET_MILLIS + 1000;

    private static final int BRIEF_FAULTS_OF_A_KIND = 4;

    private final SplittableRandom random;
    private final Kind serverFault;
    private int rounds;

    Schedule(SplittableRandom random, Kind serverFault) {
        this.random = random;
        this.serverFault = serverFault;
    }

    List<Step> nextRound() {
        // The first round is all that the test suite runs, so it has each of the brief faults only once.
        int brief = rounds == 0 ? 1 : BRIEF_FAULTS_OF_A_KIND;
        boolean calm = rounds++ % 2 == 0;
        List<Step> steps = new ArrayList<>(List.of(
                new Step(Kind.KILL, random.nextInt(CONSUMERS), 0, calm ? CALM_MILLIS : pause()),
                new Step(Kind.LONG_FREEZE, random.nextInt(CONSUMERS), random.nextLong(18_000, 22_000), pause()),
                new Step(Kind.ROLLING_RESTART, random.nextInt(CONSUMERS), 0, pause()),
                new Step(serverFault, random.nextInt(3), random.nextLong(0, 7000), pause()),
                new Step(Kind.FULL_SERVER, random.nextInt(3), random.nextLong(2000, 5000), pause())));
        for (int i = 0; i < brief; i++) {
            steps.add(new Step(Kind.SHORT_FREEZE, random.nextInt(CONSUMERS), random.nextLong(1000, 6000), pause()));
            steps.add(new Step(Kind.CUT, random.nextInt(CONSUMERS + 1), 0, pause()));
            steps.add(new Step(Kind.BLACKHOLE, random.nextInt(CONSUMERS + 1), 0, pause()));
        }
        Collections.shuffle(steps, new Random(random.nextLong()));
        return steps;
    }

    private long pause() {
        return random.nextLong(1000, 3000);
    }
}
