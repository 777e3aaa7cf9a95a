package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Run.Ending.FAILED;
import static io.github.reliablestreams.chaos.Run.Ending.REJECTED;
import static io.github.reliablestreams.chaos.Run.Ending.SUCCEEDED;
import static io.github.reliablestreams.chaos.Send.Outcome.CONFIRMED;
import static io.github.reliablestreams.chaos.Send.Outcome.UNCONFIRMED;
import static io.github.reliablestreams.chaos.Workload.Group.TRACKING;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.chaos.DueTimes.EarlyStart;
import io.github.reliablestreams.chaos.Order.Overtaking;
import io.github.reliablestreams.chaos.Reminder.Fact;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What the ledger makes of the ordered stream. Events 240 to 243 share a key, as do 284 to 287, and 285 is delayed. */
class EventsTest {

    private static final int DELAYED = 285;
    private static final long DUE = Workload.delayMillis(DELAYED);

    private final Ledger ledger = new Ledger();

    @Test
    void anEventMayStartAsItsPredecessorEndsAndWhileOtherKeysRun() {
        ran(stored(240, "1-0"), 1, 10, 20, SUCCEEDED);
        ran(stored(241, "1-1"), 1, 20, 30, SUCCEEDED);
        ran(stored(244, "1-2"), 1, 5, 25, SUCCEEDED);

        assertThat(ledger.close().order()).isEqualTo(new Order(1, 1, List.of()));
        assertThat(ledger.close().isClean()).isTrue();
    }

    @Test
    void aStartWhileThePredecessorRunsFailsTheRunWhateverTheFaults() {
        Run slow = ran(stored(240, "1-0"), 1, 10, 20, SUCCEEDED);
        Run hasty = ran(stored(241, "1-1"), 1, 19, 30, SUCCEEDED);
        ledger.add(new Fault(Fault.Kind.FAILOVER, null, 15, 18));

        assertThat(ledger.close().order().overtakings()).containsExactly(new Overtaking(hasty, 240, List.of(slow)));
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void neitherAFailedRunNorAKilledOneLetsTheKeyGoOn() {
        Entry failing = stored(240, "1-0");
        ran(failing, 1, 10, 20, FAILED);
        ran(stored(241, "1-1"), 1, 30, 40, SUCCEEDED);
        ran(failing, 2, 1000, 1010, SUCCEEDED);
        Entry killed = stored(244, "1-2");
        ledger.add(Run.begun("b", TRACKING, killed, 1, 10));
        ran(stored(245, "1-3"), 1, 50, 60, SUCCEEDED);
        ran(killed, 1, 15_000, 15_010, SUCCEEDED);

        assertThat(overtakers()).containsExactly(241, 245);
    }

    @Test
    void theRunThatDeadLettersLetsTheKeyGoOn() {
        ran(stored(240, "1-0"), 2, 10, 20, REJECTED);
        ran(stored(241, "1-1"), 1, 30, 40, SUCCEEDED);

        assertThat(ledger.close().order()).isEqualTo(new Order(1, 1, List.of()));
    }

    @Test
    void itIsTheFirstStartThatCountsEvenIfThatRunFails() {
        Entry hasty = stored(241, "1-1");
        ran(hasty, 2, 1000, 1010, SUCCEEDED);
        ran(hasty, 1, 5, 6, FAILED);
        ran(stored(240, "1-0"), 1, 10, 20, SUCCEEDED);

        assertThat(overtakers()).containsExactly(241);
    }

    @Test
    void aThawedRunMayOverlapTheEventsAfterItsRepeat() {
        Entry frozen = stored(240, "1-0");
        ran(frozen, 1, 10, 20_000, SUCCEEDED);
        ran(frozen, 1, 16_000, 16_010, SUCCEEDED);
        ran(stored(241, "1-1"), 1, 16_020, 16_030, SUCCEEDED);

        assertThat(overtakers()).isEmpty();
    }

    @Test
    void orderIsThatOfTheIdsSoADelayedEventStandsWhereItWasAppended() {
        ran(stored(286, "9-9"), 1, 10, 20, SUCCEEDED);
        ran(stored(287, "9-10"), 1, 30, 40, SUCCEEDED);
        ran(stored(DELAYED, "2000-0"), 1, 2000, 2010, SUCCEEDED);
        assertThat(overtakers()).isEmpty();

        ran(stored(284, "2000-1"), 1, 2005, 2020, SUCCEEDED);

        assertThat(overtakers()).containsExactly(284);
    }

    @Test
    void anUnconfirmedSendIsAPredecessorIfItWasStored() {
        ledger.add(new Send(240, 0, 5, UNCONFIRMED));
        Run next = ran(stored(241, "1-1"), 1, 30, 40, SUCCEEDED);
        assertThat(overtakers()).isEmpty();

        ledger.addStored(Entry.of(240, "1-0"));

        assertThat(ledger.close().order().overtakings()).containsExactly(new Overtaking(next, 240, List.of()));
    }

    @Test
    void anEntryThatAFailoverUndidHoldsNothingBackButHadToWaitItself() {
        ran(stored(240, "1-0"), 1, 10, 20, SUCCEEDED);
        ran(Entry.of(241, "2-0"), 1, 15, 30, FAILED);
        ran(stored(242, "3000-0"), 1, 3000, 3010, SUCCEEDED);

        assertThat(overtakers()).containsExactly(241);
    }

    @Test
    void anEventThatIsAppendedAgainAfterAFailoverMustFinishAgain() {
        ran(Entry.of(240, "1-0"), 1, 10, 20, SUCCEEDED);
        ran(stored(240, "3000-0"), 1, 3000, 3020, SUCCEEDED);
        ran(stored(241, "3000-1"), 1, 3010, 3030, SUCCEEDED);

        assertThat(overtakers()).containsExactly(241);
        assertThat(ledger.close().storedTwice()).isEmpty();
    }

    @Test
    void aDelayedEventMayStartWhenItIsDue() {
        ran(stored(DELAYED, "1-0"), 1, DUE, DUE + 1, SUCCEEDED);

        assertThat(ledger.close().dueTimes()).isEqualTo(new DueTimes(1, List.of()));
    }

    @Test
    void aDelayedEventThatStartsAMillisecondEarlyFailsTheRun() {
        Entry entry = stored(DELAYED, "1-0");
        ran(entry, 2, DUE + 1000, DUE + 1001, SUCCEEDED);
        Run early = ran(entry, 1, DUE - 1, DUE, FAILED);

        assertThat(ledger.close().dueTimes().early()).containsExactly(new EarlyStart(early, DUE));
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aDelayedEventThatIsNeverAppendedIsLostToItsOwnGroup() {
        ledger.add(new Send(DELAYED, 0, 5, CONFIRMED));

        assertThat(ledger.close().lost()).containsExactly(new Verdict.Loss(TRACKING, DELAYED, List.of()));
    }

    @Test
    void aFaultThatExplainsASecondRunDoesNotExplainASecondEntry() {
        ran(stored(DELAYED, "2000-0"), 1, 2000, 2010, SUCCEEDED);
        ledger.add(new Fault(Fault.Kind.FAILOVER, null, 2020, 4000));
        Entry again = Entry.of(DELAYED, "4000-0");
        ran(again, 1, 4000, 4010, SUCCEEDED);
        assertThat(ledger.close().isClean()).isTrue();

        ledger.addStored(again);

        assertThat(ledger.close().storedTwice()).containsExactly(DELAYED);
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aRunPassesOnlyOnceOrderWasCheckedOnEveryKey() {
        addReminders();
        handleInOrder(number -> Workload.key(number) != 7);
        assertThat(ledger.close().isClean()).isTrue();
        assertThat(ledger.close().passes()).isFalse();

        handleInOrder(number -> Workload.key(number) == 7);

        assertThat(ledger.close().passes()).isTrue();
    }

    @Test
    void aRunPassesOnlyOnceADelayedEventRan() {
        addReminders();
        handleInOrder(number -> !Workload.isDelayed(number));
        assertThat(ledger.close().isClean()).isTrue();
        assertThat(ledger.close().passes()).isFalse();

        handleInOrder(number -> number == DELAYED);

        assertThat(ledger.close().passes()).isTrue();
    }

    @Test
    void aRunPassesOnlyOnceMessagesWereReplacedAndCancelled() {
        handleInOrder(number -> true);
        assertThat(ledger.close().passes()).isFalse();

        addReminders();

        assertThat(ledger.close().passes()).isTrue();
    }

    @Test
    void aMessageWithAScheduleIdMustArriveOnceUnlessItIsWithdrawn() {
        addReminders();
        ledger.add(new Reminder(Fact.OWED, 4));
        ledger.add(new Reminder(Fact.HANDLED, 2));
        ledger.add(new Reminder(Fact.STORED, 3));
        ledger.add(new Reminder(Fact.STORED, 1));

        assertThat(ledger.close().reminders()).isEqualTo(new Reminders(2, 1, 1, List.of(4), List.of(2, 3), List.of(1)));
        assertThat(ledger.close().isClean()).isFalse();
    }

    @Test
    void aRefusedMessageWithAScheduleIdMustNotArrive() {
        ledger.add(new Reminder(Fact.REFUSED, 4));
        assertThat(ledger.close().isClean()).isTrue();

        ledger.add(new Reminder(Fact.STORED, 4));

        assertThat(ledger.close().reminders().unwanted()).containsExactly(4);
    }

    private void addReminders() {
        List.of(Fact.OWED, Fact.STORED, Fact.HANDLED).forEach(fact -> ledger.add(new Reminder(fact, 1)));
        ledger.add(new Reminder(Fact.CANCELLED, 2));
        ledger.add(new Reminder(Fact.REPLACED, 3));
    }

    /** Chooses among the events of the first 16,000 messages, which have every key. */
    private void handleInOrder(IntPredicate chosen) {
        IntStream.range(0, 16_000)
                .filter(Workload::isEvent)
                .filter(chosen)
                .forEach(number -> ran(stored(number, number + "-0"), 1, 5000L + number, 5001L + number, SUCCEEDED));
    }

    private List<Integer> overtakers() {
        return ledger.close().order().overtakings().stream()
                .map(overtaking -> overtaking.first().number())
                .toList();
    }

    private Entry stored(int number, String id) {
        Entry entry = Entry.of(number, id);
        ledger.add(new Send(number, 0, 5, CONFIRMED));
        ledger.addStored(entry);
        return entry;
    }

    private Run ran(Entry entry, int attempt, long start, long end, Run.Ending ending) {
        Run run = Run.begun("a", TRACKING, entry, attempt, start).ended(end, ending);
        ledger.add(run);
        return run;
    }
}
