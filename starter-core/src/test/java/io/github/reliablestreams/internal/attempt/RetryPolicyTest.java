package io.github.reliablestreams.internal.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.internal.delivery.Fixtures;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Outcome.Kind;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {

    private final RetryPolicy policy = new RetryPolicy(Fixtures.RETRY);

    @ParameterizedTest
    @CsvSource({"1, 800, 1200", "2, 1600, 2400", "5, 12800, 19200", "9, 204800, 300000"})
    void theWaitDoublesWithinAFifthAndNeverPassesTheLongest(int attempt, long least, long most) {
        for (int i = 0; i < 50; i++) {
            Outcome outcome = policy.outcomeOf(new IllegalStateException(), attempt);

            assertThat(outcome.kind()).isEqualTo(Kind.RETRY);
            assertThat(outcome.delayMillis()).isBetween(least, most);
        }
    }

    @Test
    void theLastAttemptAndANonRetryableCauseEndInADeadLetter() {
        assertThat(policy.outcomeOf(new IllegalStateException(), 10).kind()).isEqualTo(Kind.DEAD_LETTER);
        assertThat(policy.outcomeOf(new IllegalStateException(new NonRetryableException("no")), 1)
                        .kind())
                .isEqualTo(Kind.DEAD_LETTER);
    }

    @Test
    void aHandlerMayChooseTheTimeAndItsRetryIsNeverEarly() {
        Outcome outcome = policy.outcomeOf(new RetryAfterException(Duration.ofHours(1)), 1);

        assertThat(outcome.delayMillis()).isBetween(3_600_001L, 3_600_002L);
    }

    @Test
    void aBatchThatFailsAsAWholeCondemnsNoneOfItsMessages() {
        assertThat(policy.outcomeOfCall(new NonRetryableException("one of them"), 10, 2)
                        .kind())
                .isEqualTo(Kind.RETRY);
    }
}
