package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Fault.Kind.BLACKHOLE;
import static io.github.reliablestreams.chaos.Fault.Kind.CUT;
import static io.github.reliablestreams.chaos.Fault.Kind.FAILOVER;
import static io.github.reliablestreams.chaos.Fault.Kind.FULL_SERVER;
import static io.github.reliablestreams.chaos.Fault.Kind.KILL;
import static io.github.reliablestreams.chaos.Fault.Kind.LONG_FREEZE;
import static io.github.reliablestreams.chaos.Fault.Kind.RESTART;
import static io.github.reliablestreams.chaos.Run.Ending.FAILED;
import static io.github.reliablestreams.chaos.Run.Ending.REJECTED;
import static io.github.reliablestreams.chaos.Run.Ending.SUCCEEDED;
import static io.github.reliablestreams.chaos.Workload.Group.BILLING;
import static io.github.reliablestreams.chaos.Workload.Group.SEARCH;
import static io.github.reliablestreams.chaos.Workload.Group.SHIPPING;
import static io.github.reliablestreams.chaos.Workload.Group.TRACKING;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.chaos.Delays.Delay;
import io.github.reliablestreams.chaos.Send.Outcome;
import io.github.reliablestreams.chaos.Workload.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {

    private final Ledger ledger = new Ledger();

    @Test
    void aRunThatSentNothingDoesNotPass() {
        assertThat(ledger.close().passes()).isFalse();
    }

    @Test
    void aMessageThatOneGroupNeverRanIsLost() {
        handledByAll(5, 0);
        sent(6, 0);
        ran("a", SHIPPING, 6, 1, 10, SUCCEEDED);
        ran("a", SEARCH, 6, 1, 10, SUCCEEDED);

        Verdict verdict = ledger.close();

        assertThat(verdict.handled()).isEqualTo(5);
        assertThat(verdict.lost()).containsExactly(new Verdict.Loss(BILLING, 6, List.of()));
        assertThat(verdict.isClean()).isFalse();
    }

    @Test
    void noFaultExcusesAMessageThatWasBegunAndNeverFinished() {
        sent(5, 0);
        ran("b", BILLING, 5, 1, 10, SUCCEEDED);
        ran("b", SEARCH, 5, 1, 10, SUCCEEDED);
        ledger.add(Run.begun("a", SHIPPING, new Entry(5, 1), 1, 10));
        ledger.add(new Fault(KILL, "a", 20, 20));

        assertThat(ledger.close().lost()).extracting(Verdict.Loss::group).containsExactly(SHIPPING);
    }

    @Test
    void anUnconfirmedSendIsPromisedToNobody() {
        handledByAll(5, 0);
        ledger.add(new Send(6, 0, 10_000, Outcome.UNCONFIRMED));
        ledger.add(new Fault(RESTART, null, 0, 9000));

        Verdict verdict = ledger.close();

        assertThat(verdict.failed()).hasSize(1);
        assertThat(verdict.isClean()).isTrue();
    }

    @Test
    void anUnconfirmedSendMayBeStoredOnce() {
        ledger.add(new Send(6, 0, 10_000, Outcome.UNCONFIRMED));
        ledger.add(new Fault(RESTART, null, 0, 9000));
        ledger.addStored(new Entry(6, 1));
        assertThat(ledger.close().isClean()).isTrue();

        ledger.addStored(new Entry(6, 2));

        assertThat(ledger.close().storedTwice()).containsExactly(6);
    }

    @Test
    void aRefusedSendMustBeNeitherStoredNorRun() {
        ledger.add(new Fault(FULL_SERVER, null, 0, 3000));
        List.of(5, 6, 7).forEach(number -> ledger.add(new Send(number, 10, 20, Outcome.FULL)));
        assertThat(ledger.close().isClean()).isTrue();

        ledger.addStored(new Entry(5, 1));
        ran("a", SHIPPING, 7, 1, 30, SUCCEEDED);

        assertThat(ledger.close().storedThoughRefused()).containsExactly(5, 7);
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aFailureThatNoFaultExplainsFailsTheRunWithOrWithoutAScheduleId() {
        ledger.add(new Send(5, 10, 20, Outcome.FULL));
        ledger.addFailedReminder(new Send(5, 10, 20, Outcome.FULL));

        assertThat(FailedSend.unexplained(ledger.close().failed())).hasSize(2);
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aRejectedMessageIsLostUnlessItsOwnGroupsDeadLetterExists() {
        sent(1777, 0);
        ran("a", SHIPPING, 1777, 2, 10, REJECTED);
        ran("a", BILLING, 1777, 2, 10, REJECTED);
        ran("a", SEARCH, 1777, 2, 10, REJECTED);
        ledger.addDeadLetter(SHIPPING, 1777);

        Verdict verdict = ledger.close();

        assertThat(verdict.deadLettered()).isOne();
        assertThat(verdict.wronglyDeadLettered()).isZero();
        assertThat(verdict.lost()).extracting(Verdict.Loss::group).containsExactly(BILLING, SEARCH);
    }

    @Test
    void aSoundMessageAmongTheDeadLettersIsPointedOut() {
        sent(5, 0);
        ledger.addDeadLetter(SHIPPING, 5);

        assertThat(ledger.close().wronglyDeadLettered()).isOne();
    }

    @Test
    void onlyTheNextAttemptAfterAFailureIsARetry() {
        ran("a", SHIPPING, 50, 1, 10, FAILED);
        ran("b", SHIPPING, 50, 2, 1000, SUCCEEDED);
        ran("a", SHIPPING, 150, 1, 10, FAILED);
        ran("b", SHIPPING, 150, 1, 1000, FAILED);
        ran("a", SHIPPING, 1777, 2, 10, REJECTED);
        ran("b", SHIPPING, 1777, 3, 1000, REJECTED);

        Verdict verdict = ledger.close();

        assertThat(verdict.retries()).isOne();
        assertThat(verdict.unexplained())
                .extracting(repeat -> repeat.later().number())
                .containsExactlyInAnyOrder(150, 1777);
    }

    @Test
    void twoMessagesForOneOrderMayRunOnlyOnceInTheGroupWithKeys() {
        handledByAll(100, 0);
        sent(101, 0);
        ran("a", SHIPPING, 101, 1, 20, SUCCEEDED);
        ran("a", SEARCH, 101, 1, 20, SUCCEEDED);
        assertThat(ledger.close().isClean()).isTrue();

        ran("a", BILLING, 101, 1, 20, SUCCEEDED);

        assertThat(ledger.close().unexplained()).hasSize(1);
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aKillExplainsOneRepeatAndNotTheNext() {
        handledByAll(5, 0);
        ledger.add(new Fault(KILL, "a", 100, 100));
        ran("b", SHIPPING, 5, 1, 16_000, SUCCEEDED);
        assertThat(ledger.close().repeats()).hasSize(1);
        assertThat(ledger.close().isClean()).isTrue();

        ran("b", SHIPPING, 5, 1, 17_000, SUCCEEDED);

        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aTakeoverLastsUntilTheLastHeldMessageRunsEvenIfTheVictimNeverBeganIt() {
        Fault kill = new Fault(KILL, "a", 1000, 1000);
        ledger.addKill(kill, Map.of(SHIPPING, Set.of(5, 6)));
        ledger.add(Run.begun("a", SHIPPING, new Entry(5, 1), 1, 900));
        ran("b", SHIPPING, 5, 1, 16_000, FAILED);
        ran("b", SHIPPING, 6, 1, 18_000, SUCCEEDED);
        ran("b", SHIPPING, 5, 2, 19_000, SUCCEEDED);
        ran("b", BILLING, 6, 1, 30_000, SUCCEEDED);
        ledger.add(new Fault(CUT, "b", 18_500, 18_500));
        assertThat(ledger.close().takeovers()).containsExactly(new Delay(kill, 17_000, true));

        ledger.add(new Fault(LONG_FREEZE, "b", 5000, 15_000));

        assertThat(ledger.close().takeovers()).containsExactly(new Delay(kill, 17_000, false));
    }

    @Test
    void faultsBeforeTheKillOrPastTheTargetAreNotInATakeoversWay() {
        Fault kill = new Fault(KILL, "a", 0, 0);
        ledger.addKill(kill, Map.of(SHIPPING, Set.of(5)));
        ledger.add(new Fault(LONG_FREEZE, "b", -20_000, -100));
        ledger.add(new Fault(CUT, "b", 22_000, 22_000));
        ran("b", SHIPPING, 5, 1, 25_000, SUCCEEDED);

        assertThat(ledger.close().takeovers()).containsExactly(new Delay(kill, 25_000, true));
    }

    @Test
    void recoveryTakesANewMessageThroughEveryGroup() {
        Fault failover = new Fault(FAILOVER, null, 0, 2000);
        ledger.add(failover);
        sent(5, 1000);
        ran("a", SHIPPING, 5, 1, 2100, SUCCEEDED);
        ran("a", BILLING, 5, 1, 2100, SUCCEEDED);
        sent(6, 2500);
        ran("a", SHIPPING, 6, 1, 3000, SUCCEEDED);
        ran("b", BILLING, 6, 1, 4000, SUCCEEDED);
        ran("b", SEARCH, 6, 1, 4000, SUCCEEDED);
        ran("b", TRACKING, 240, 1, 5000, SUCCEEDED);

        assertThat(ledger.close().recoveries()).containsExactly(new Delay(failover, 3000, true));
    }

    @Test
    void aConsumerHasNotRecoveredJustBecauseAnotherWorks() {
        Fault blackhole = new Fault(BLACKHOLE, "b", 0, 0);
        ledger.add(blackhole);
        handledByAll(5, 100);
        ran("b", SHIPPING, 6, 1, 4000, SUCCEEDED);
        ran("b", SEARCH, 6, 1, 4000, SUCCEEDED);
        ran("b", TRACKING, 240, 1, 4200, SUCCEEDED);
        ran("b", BILLING, 6, 1, 4500, SUCCEEDED);

        assertThat(ledger.close().recoveries()).containsExactly(new Delay(blackhole, 4500, true));
    }

    @Test
    void aJournalThatEndsAbruptlyGivesItsWholeRecordsOnce(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("a");
        Journal.Reader reader = new Journal.Reader("a", file);
        Run finished = Run.begun("a", BILLING, new Entry(5, 1), 1, 10);
        Run interrupted = Run.begun("a", SHIPPING, new Entry(5, 1), 1, 10);
        try (Journal journal = new Journal(file)) {
            journal.writeSend(5, 0, null);
            journal.write(finished);
            reader.readInto(ledger);
            journal.write(interrupted);
            journal.write(finished.ended(20, SUCCEEDED));
        }
        Files.write(file, new byte[7], StandardOpenOption.APPEND);

        reader.finishInto(ledger);

        assertThat(ledger.runs()).isEqualTo(2);
        assertThat(ledger.close().lost())
                .containsExactly(
                        new Verdict.Loss(SHIPPING, 5, List.of(interrupted)), new Verdict.Loss(SEARCH, 5, List.of()));
    }

    private void handledByAll(int number, long time) {
        sent(number, time);
        ran("a", SHIPPING, number, 1, time + 10, SUCCEEDED);
        ran("a", BILLING, number, 1, time + 10, SUCCEEDED);
        ran("a", SEARCH, number, 1, time + 10, SUCCEEDED);
    }

    private void sent(int number, long time) {
        ledger.add(new Send(number, time, time + 5, Outcome.CONFIRMED));
    }

    private void ran(String instance, Group group, int number, int attempt, long start, Run.Ending ending) {
        ledger.add(
                Run.begun(instance, group, new Entry(number, 1), attempt, start).ended(start + 1, ending));
    }
}
