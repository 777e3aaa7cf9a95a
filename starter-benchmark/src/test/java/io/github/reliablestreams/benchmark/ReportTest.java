package io.github.reliablestreams.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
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
