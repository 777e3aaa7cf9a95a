package io.github.reliablestreams.internal.attempt;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.NonRetryableException;
import io.github.reliablestreams.RetryAfterException;
import io.github.reliablestreams.internal.config.RetrySettings;
import io.github.reliablestreams.internal.delivery.Delivery;
import io.github.reliablestreams.internal.delivery.Fixtures;
import io.github.reliablestreams.internal.delivery.Outcome;
import io.github.reliablestreams.internal.delivery.Outcome.Kind;
import io.github.reliablestreams.internal.entry.Entry;
import io.github.reliablestreams.internal.entry.Fields;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryPolicyTest {

    private final RetryPolicy policy = new RetryPolicy(Fixtures.RETRY, true, delivery -> false);

    @ParameterizedTest
    @CsvSource({"1, 800, 1200", "2, 1600, 2400", "5, 12800, 19200", "9, 204800, 300000"})
    void theWaitDoublesWithinAFifthAndNeverPassesTheLongest(int attempt, long least, long most) {
        for (int i = 0; i < 50; i++) {
            Outcome outcome = policy.outcomeOf(new IllegalStateException(), at(attempt));

            assertThat(outcome.kind()).isEqualTo(Kind.RETRY);
            assertThat(outcome.delayMillis()).isBetween(least, most);
        }
    }

    @Test
    void theLastAttemptAndANonRetryableCauseEndInADeadLetter() {
        assertThat(policy.outcomeOf(new IllegalStateException(), at(10)).kind()).isEqualTo(Kind.DEAD_LETTER);
        assertThat(policy.outcomeOf(new IllegalStateException(new NonRetryableException("no")), at(1))
                        .kind())
                .isEqualTo(Kind.DEAD_LETTER);
    }

    @Test
    void aDeadLetterListenerRetriesSlowlyWhereAnotherGivesUp() {
        RetryPolicy forLetters = new RetryPolicy(Fixtures.RETRY, false, delivery -> false);

        assertThat(List.of(
                        forLetters.outcomeOf(new IllegalStateException(), at(10)),
                        forLetters.outcomeOf(new NonRetryableException("no"), at(1)),
                        forLetters.outcomeOf(new RetryAfterException(Duration.ZERO), at(11))))
                .allMatch(outcome -> outcome.kind() == Kind.RETRY)
                .extracting(Outcome::delayMillis)
                .containsExactly(300_000L, 300_000L, 60_000L);
    }

    @Test
    void aHandlerMayChooseTheTimeAndItsRetryIsNeverEarly() {
        Outcome outcome = policy.outcomeOf(new RetryAfterException(Duration.ofHours(1)), at(1));

        assertThat(outcome.delayMillis()).isBetween(3_600_001L, 3_600_002L);
    }

    @Test
    void aBatchThatFailsAsAWholeCondemnsNoneOfItsMessages() {
        assertThat(policy.outcomeOfCall(new NonRetryableException("one of them"), List.of(at(10), at(10)))
                        .kind())
                .isEqualTo(Kind.RETRY);
    }

    @Test
    void inAnOutageEvenTheLastAttemptIsShelvedUnlessItsCauseIsNotRetryable() {
        RetryPolicy inOutage = new RetryPolicy(Fixtures.RETRY, true, delivery -> true);

        assertThat(inOutage.outcomeOf(new IllegalStateException(), at(10)))
                .extracting(Outcome::kind, Outcome::untilOutageEnds)
                .containsExactly(Kind.SHELVED, true);
        assertThat(inOutage.outcomeOf(new RetryAfterException(Duration.ofHours(1)), at(10)))
                .extracting(Outcome::kind, Outcome::untilOutageEnds, Outcome::delayMillis)
                .containsExactly(Kind.SHELVED, false, 3_600_002L);
        assertThat(inOutage.outcomeOf(new NonRetryableException("no"), at(1)).kind())
                .isEqualTo(Kind.DEAD_LETTER);
    }

    @ParameterizedTest
    @CsvSource({"10, 12, true", "7, 12, true", "6, 12, false", "1, 12, false", "2147483647, 12, true", "10, 0, false"})
    void onlyRetriesThatOutlastOutageAfterRideOutAnOutage(int attempts, int maxOutageHours, boolean expected) {
        RetrySettings settings = new RetrySettings(
                attempts,
                Duration.ofSeconds(1),
                2,
                Duration.ofMinutes(5),
                List.of(),
                Duration.ofMinutes(1),
                Duration.ofHours(maxOutageHours),
                true);

        assertThat(settings.ridesOutOutages()).isEqualTo(expected);
    }

    private static Delivery at(int attempt) {
        return new Delivery(Entry.of("1-0", new Fields(), attempt, Entry.Past.NONE), null, null, 0, 0);
    }
}
