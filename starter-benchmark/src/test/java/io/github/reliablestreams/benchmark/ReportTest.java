package io.github.reliablestreams.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReportTest {

    private final Report report = new Report();

    @Test
    void aRatioIsTheMedianOfEachRoundsOwnRatio() {
        report.rates("Drain", rates(1000, 9000, 4000), "A peer", rates(1000, 3000, 500), 5);

        assertThat(report.markdown())
                .contains(
                        "| Drain | A peer | 4,000/s | 1,000/s | **3.00x** (1.00 to 8.00) | at least 5x: **missed** |");
    }

    @Test
    void forTimesLessIsBetter() {
        report.times("p50", new Series(List.of(0.2, 0.3)), "A peer", new Series(List.of(0.2, 0.2)), 1.5);

        assertThat(report.markdown()).contains("**1.25x** (1.00 to 1.50) | at most 1.5x: met |");
    }

    @Test
    void aTimeLimitIsMissedByOneTryThatIsLateOrEarly() {
        report.within("Prompt", new Series(List.of(1.0, 2.0, 1000.0)), 1);
        report.within("Late", new Series(List.of(1.0, 2.0, 1001.0)), 1);
        report.within("Early", new Series(List.of(-0.5, 2.0, 3.0)), 1);

        assertThat(report.markdown())
                .contains("| Prompt | 2.0 ms (1.0 to 1,000.0 in 3 tries); goal of 0 to 1 s: met |")
                .contains("| Late | 2.0 ms (1.0 to 1,001.0 in 3 tries); goal of 0 to 1 s: **missed** |")
                .contains("| Early | 2.0 ms (-0.5 to 3.0 in 3 tries); goal of 0 to 1 s: **missed** |");
    }

    @Test
    void thereAreAThousandKeysAndTheyDoNotComeInTurn() {
        List<String> keys = IntStream.range(0, 30_000)
                .mapToObj(i -> Order.numbered(i).key())
                .toList();

        assertThat(Set.copyOf(keys)).hasSize(1000);
        // Of 1,000 independent draws, 632 are expected to differ.
        assertThat(Set.copyOf(keys.subList(0, 1000))).hasSizeBetween(590, 670);
    }

    @Test
    void everyMessageIs200BytesAndDecodesToWhatWasSent() {
        for (int index : List.of(0, 2_999_999)) {
            byte[] json = Order.numbered(index).encode();

            assertThat(json).hasSize(200);
            assertThat(Order.decode(json).index()).isEqualTo(index);
        }
    }

    private static List<Sample> rates(int... perSecond) {
        return Arrays.stream(perSecond).mapToObj(rate -> new Sample(rate, 0)).toList();
    }
}
