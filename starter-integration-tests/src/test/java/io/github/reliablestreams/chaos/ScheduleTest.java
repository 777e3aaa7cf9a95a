package io.github.reliablestreams.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.chaos.Fault.Kind;
import io.github.reliablestreams.chaos.Schedule.Step;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ScheduleTest {

    @Test
    void theSeedAloneChoosesTheFaults() {
        assertThat(rounds(7)).isEqualTo(rounds(7)).isNotEqualTo(rounds(8));
    }

    @Test
    void everyRoundHasEveryKindOfFault() {
        assertThat(rounds(7))
                .allSatisfy(round -> assertThat(round)
                        .extracting(Step::kind)
                        .containsOnly(
                                Kind.KILL,
                                Kind.SHORT_FREEZE,
                                Kind.LONG_FREEZE,
                                Kind.CUT,
                                Kind.BLACKHOLE,
                                Kind.ROLLING_RESTART,
                                Kind.RESTART,
                                Kind.FULL_SERVER));
    }

    private static List<List<Step>> rounds(long seed) {
        Schedule schedule = new Schedule(new SplittableRandom(seed), Kind.RESTART);
        return Stream.generate(schedule::nextRound).limit(10).toList();
    }
}
