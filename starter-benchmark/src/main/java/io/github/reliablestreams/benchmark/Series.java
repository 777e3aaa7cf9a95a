package io.github.reliablestreams.benchmark;

import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One figure from each round. */
record Series(List<Double> values) {

    static <T> Series of(List<T> rounds, ToDoubleFunction<T> figure) {
        return new Series(rounds.stream().map(figure::applyAsDouble).toList());
    }

    /** Divides round by round, so that a slow minute on the machine hits both sides. */
    Series over(Series peer) {
        return new Series(IntStream.range(0, values.size())
                .mapToObj(round -> values.get(round) / peer.values.get(round))
                .toList());
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    double min() {
        return Collections.min(values);
    }

    double max() {
        return Collections.max(values);
    }
}
