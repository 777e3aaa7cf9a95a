package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Fault.Kind.BLACKHOLE;
import static io.github.reliablestreams.chaos.Fault.Kind.CUT;
import static io.github.reliablestreams.chaos.Fault.Kind.DATABASE_CUT;
import static io.github.reliablestreams.chaos.Fault.Kind.DATABASE_RESTART;
import static io.github.reliablestreams.chaos.Fault.Kind.FAILOVER;
import static io.github.reliablestreams.chaos.Fault.Kind.FULL_SERVER;
import static io.github.reliablestreams.chaos.Fault.Kind.RESTART;
import static io.github.reliablestreams.chaos.Fault.Kind.ROLLING_RESTART;
import static io.github.reliablestreams.chaos.Send.Outcome.CONFIRMED;
import static io.github.reliablestreams.chaos.Send.Outcome.DISCONNECTED;
import static io.github.reliablestreams.chaos.Send.Outcome.FULL;
import static io.github.reliablestreams.chaos.Send.Outcome.REJECTED;
import static io.github.reliablestreams.chaos.Send.Outcome.UNCONFIRMED;
import static io.github.reliablestreams.chaos.Send.Outcome.UNEXPECTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.SendRejectedException;
import io.github.reliablestreams.SendUnconfirmedException;
import io.github.reliablestreams.StreamFullException;
import io.github.reliablestreams.chaos.Send.Outcome;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import org.junit.jupiter.api.Test;

/** Times are in seconds, and the instance that sends is "a". */
class FailedSendTest {

    @Test
    void aFullServerExplainsOnlyRefusalsForLackOfRoomWhileItLasts() {
        Fault full = fault(FULL_SERVER, null, 100, 120);

        assertThat(explain(FULL, 99, 101, full)).contains(FULL_SERVER);
        assertThat(explain(FULL, 98, 99, full)).isEmpty();
        assertThat(explain(FULL, 121, 122, full)).isEmpty();
        for (Outcome other : List.of(REJECTED, UNCONFIRMED, DISCONNECTED)) {
            assertThat(explain(other, 101, 111, full)).isEmpty();
        }
    }

    @Test
    void noOtherFaultExplainsARefusalForLackOfRoom() {
        assertThat(explain(FULL, 101, 111, fault(RESTART, null, 100, 120))).isEmpty();
    }

    @Test
    void anOutageExplainsOnlyASendThatTriedForItsWholeTimeout() {
        Fault restart = fault(RESTART, null, 100, 112);

        for (Outcome outcome : List.of(REJECTED, UNCONFIRMED)) {
            assertThat(explain(outcome, 101, 111, restart)).contains(RESTART);
            assertThat(explain(outcome, 101, 110, restart)).isEmpty();
        }
    }

    @Test
    void aSendThatHadRedisForMostOfItsTimeMustGetThrough() {
        assertThat(explain(REJECTED, 100, 110, fault(CUT, "a", 101, 101))).isEmpty();
        assertThat(explain(REJECTED, 100, 110, fault(RESTART, null, 90, 103))).isEmpty();
        assertThat(explain(REJECTED, 100, 110, fault(ROLLING_RESTART, null, 90, 120)))
                .isEmpty();
    }

    @Test
    void theSendersOwnFaultsAddUpAndTheLongestIsNamed() {
        Fault restart = fault(RESTART, null, 100, 103);

        assertThat(explain(REJECTED, 100, 110, restart, fault(BLACKHOLE, "a", 107, 107)))
                .contains(RESTART);
        assertThat(explain(REJECTED, 100, 110, restart, fault(BLACKHOLE, "b", 107, 107)))
                .isEmpty();
        assertThat(explain(REJECTED, 100, 110, restart, fault(CUT, "a", 102, 102)))
                .isEmpty();
    }

    @Test
    void aFailoverLastsUntilTheOldPrimaryHasRejoined() {
        assertThat(explain(UNCONFIRMED, 106, 116, new Fault(FAILOVER, null, 100_000, 103_000, 114_000)))
                .contains(FAILOVER);
        assertThat(explain(UNCONFIRMED, 106, 116, new Fault(FAILOVER, null, 100_000, 103_000, 104_000)))
                .isEmpty();
    }

    @Test
    void aLostReplyLeavesASendInDoubtAtOnceOnlyOnAFullServer() {
        Fault blackhole = fault(BLACKHOLE, "a", 100, 100);
        Fault full = fault(FULL_SERVER, null, 102, 105);

        assertThat(explain(UNCONFIRMED, 100, 103, blackhole, full)).contains(BLACKHOLE);
        assertThat(explain(UNCONFIRMED, 100, 103, blackhole)).isEmpty();
        assertThat(explain(REJECTED, 100, 103, blackhole, full)).isEmpty();
    }

    @Test
    void onlyItsOwnDatabaseFaultsExplainABrokenTransaction() {
        assertThat(explain(DISCONNECTED, 100, 101, fault(DATABASE_CUT, "a", 100, 100)))
                .contains(DATABASE_CUT);
        assertThat(explain(DISCONNECTED, 100, 101, fault(DATABASE_RESTART, null, 95, 99)))
                .contains(DATABASE_RESTART);
        assertThat(explain(DISCONNECTED, 100, 101, fault(DATABASE_CUT, "b", 100, 100)))
                .isEmpty();
        assertThat(explain(DISCONNECTED, 100, 101, fault(DATABASE_CUT, "a", 97, 97)))
                .isEmpty();
        assertThat(explain(DISCONNECTED, 100, 101, fault(RESTART, null, 95, 105)))
                .isEmpty();
    }

    @Test
    void nothingExplainsAnUnexpectedFailure() {
        Fault[] everyKind = Arrays.stream(Fault.Kind.values())
                .map(kind -> fault(kind, null, 90, 120))
                .toArray(Fault[]::new);

        assertThat(explain(UNEXPECTED, 100, 110, everyKind)).isEmpty();
    }

    @Test
    void theExceptionGivesTheKindOfFailure() {
        assertThat(Outcome.of(null)).isEqualTo(CONFIRMED);
        assertThat(Outcome.of(new CompletionException(new StreamFullException("Full"))))
                .isEqualTo(FULL);
        assertThat(Outcome.of(new SendRejectedException("Down", null))).isEqualTo(REJECTED);
        assertThat(Outcome.of(new SendUnconfirmedException("Silent", null))).isEqualTo(UNCONFIRMED);
        assertThat(Outcome.of(new IllegalStateException(new SQLException("Closed", "08006"))))
                .isEqualTo(DISCONNECTED);
        assertThat(Outcome.of(new SendRejectedException("No row", new SQLException("Closed", "08006"))))
                .isEqualTo(DISCONNECTED);
        assertThat(Outcome.of(new IllegalStateException(new SQLException("Deadlock", "40P01"))))
                .isEqualTo(UNEXPECTED);
    }

    private static Optional<Fault.Kind> explain(Outcome outcome, long start, long end, Fault... faults) {
        Send send = new Send(5, start * 1000, end * 1000, outcome);
        return FailedSend.explain("a", List.of(send), List.of(faults)).get(0).explanation();
    }

    private static Fault fault(Fault.Kind kind, String instance, long start, long end) {
        return new Fault(kind, instance, start * 1000, end * 1000);
    }
}
