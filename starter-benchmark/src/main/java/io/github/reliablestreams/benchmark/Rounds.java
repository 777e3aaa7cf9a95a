package io.github.reliablestreams.benchmark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Lets contenders take turns, first to warm up and then to be measured, and shows the progress. */
final class Rounds<T> {

    private final String scenario;
    private final Function<T, String> describe;
    private final List<Contender<T>> contenders = new ArrayList<>();

    Rounds(String scenario, Function<T, String> describe) {
        this.scenario = scenario;
        this.describe = describe;
    }

    static Rounds<Sample> ofRates(String scenario) {
        return new Rounds<>(scenario, sample -> Report.rate(sample.perSecond()));
    }

    /** Returns the list that {@link #run} fills with this contender's results. */
    List<T> add(String name, Supplier<T> turn) {
        Contender<T> contender = new Contender<>(name, turn, new ArrayList<>());
        contenders.add(contender);
        return contender.results();
    }

    void run(int warmUps, int rounds) {
        for (int round = 1 - warmUps; round <= rounds; round++) {
            System.err.printf("%-12s %-9s", scenario, round < 1 ? "warm-up" : round + " of " + rounds);
            for (Contender<T> contender : contenders) {
                // No contender pays for the garbage of the one before.
                System.gc();
                T result = contender.turn().get();
                System.err.printf("  %s %s", contender.name(), describe.apply(result));
                if (round >= 1) {
                    contender.results().add(result);
                }
            }
            System.err.println();
            Collections.rotate(contenders, 1);
        }
    }

    private record Contender<T>(String name, Supplier<T> turn, List<T> results) {}
}
