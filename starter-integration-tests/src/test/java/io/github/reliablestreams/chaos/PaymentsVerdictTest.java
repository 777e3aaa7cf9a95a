package io.github.reliablestreams.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.chaos.Note.Event;
import io.github.reliablestreams.chaos.Tally.Place;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Each test spoils a faultless run in one way. In that run, account n has the orders 2n and 2n + 1. */
class PaymentsVerdictTest {

    private static final int ROLLED_BACK = 9000;

    private final Map<Integer, Place> committed = new HashMap<>();
    private final Map<String, List<Integer>> found = new LinkedHashMap<>();
    private final List<Note> notes = new ArrayList<>(List.of(new Note(Event.ROLLED_BACK, ROLLED_BACK)));
    private List<FailedSend> failed = List.of();
    private int deadLetters;
    private OptionalInt outboxRows = OptionalInt.of(0);

    PaymentsVerdictTest() {
        for (int order = 0; order < 2 * PaymentsVerdict.FEWEST_KEYS; order++) {
            committed.put(order, new Place(order / 2, order % 2 + 1));
            notes.add(new Note(Event.COMMITTED, order));
            for (String name : List.of("stream 1", "ledger 1", "stream 2", "ledger 2")) {
                found.computeIfAbsent(name, unused -> new ArrayList<>()).add(order);
            }
        }
    }

    @Test
    void aFaultlessRunPasses() {
        assertThat(verdict().passes()).isTrue();
        assertThat(conclusion()).startsWith("PASSED");
    }

    @Nested
    @ParameterizedClass(name = "in {0}")
    @ValueSource(strings = {"stream 1", "ledger 1", "stream 2", "ledger 2"})
    class InEachStreamAndLedger {

        private final String name;
        private final List<Integer> orders;

        InEachStreamAndLedger(String name) {
            this.name = name;
            this.orders = found.get(name);
        }

        @Test
        void aMissingOrderFails() {
            orders.remove(Integer.valueOf(6));

            assertThat(tally().missing()).containsExactly(6);
            assertFailsWith("1 missing, 0 repeated, 0 not committed, 0 out of order");
        }

        @Test
        void aRepeatFails() {
            orders.add(6);

            assertThat(tally().repeated()).containsExactly(6);
            assertFailsWith("0 missing, 1 repeated, 0 not committed, 0 out of order");
        }

        @Test
        void aRepeatDoesNotMakeUpForAMissingOrder() {
            orders.set(7, 6);

            assertFailsWith("1 missing, 1 repeated");
        }

        @Test
        void aRolledBackOrderFails() {
            orders.add(ROLLED_BACK);

            assertThat(tally().uncommitted()).containsExactly(ROLLED_BACK);
            assertFailsWith("0 missing, 0 repeated, 1 not committed, 0 out of order");
        }

        @Test
        void anOrderThatIsOvertakenInItsAccountFails() {
            orders.add(orders.remove(6));

            assertThat(tally().outOfOrder()).containsExactly(6);
            assertFailsWith("0 missing, 0 repeated, 0 not committed, 1 out of order");
        }

        @Test
        void accountsMayOvertakeEachOther() {
            Collections.swap(orders, 5, 6);

            assertThat(verdict().passes()).isTrue();
        }

        private Tally tally() {
            return verdict().tallies().get(name);
        }
    }

    @Test
    void orderGoesByTheAccountsSequenceAndNotByNumber() {
        committed.put(6, new Place(3, 2));
        committed.put(7, new Place(3, 1));

        assertFailsWith("1 out of order");
    }

    @Test
    void aBrokenTransactionIsJudgedByWhetherItCommitted() {
        failed = List.of(new FailedSend(
                "producer-1", new Send(500, 0, 5, Send.Outcome.DISCONNECTED), Optional.of(Fault.Kind.DATABASE_CUT)));
        assertThat(verdict().passes()).isTrue();

        committed.put(500, new Place(0, 3));
        assertFailsWith("1 missing");

        found.values().forEach(orders -> orders.add(500));
        assertThat(verdict().passes()).isTrue();

        committed.remove(500);
        assertFailsWith("1 not committed");
    }

    @Test
    void aCommitThatLeftNoOrderFails() {
        notes.add(new Note(Event.COMMITTED, 500));

        assertFailsWith("1 misreported");
    }

    @Test
    void aRollbackThatLeftAnOrderFails() {
        committed.put(ROLLED_BACK, new Place(0, 3));
        found.values().forEach(orders -> orders.add(ROLLED_BACK));

        assertFailsWith("1 misreported");
    }

    @Test
    void aTransactionThatBrokeWithNoFaultFails() {
        failed = FailedSend.explain("producer-1", List.of(new Send(1, 0, 5, Send.Outcome.DISCONNECTED)), List.of());

        assertFailsWith("1 unexplained failed sends");
    }

    @Test
    void aDeadLetterFails() {
        deadLetters = 1;

        assertFailsWith("1 dead letters");
    }

    @Test
    void aRowLeftInTheOutboxFails() {
        outboxRows = OptionalInt.of(1);

        assertFailsWith("left in the outbox: 1");
    }

    @Test
    void aMissingOutboxIsNotAnEmptyOne() {
        outboxRows = OptionalInt.empty();

        assertFailsWith("left in the outbox: no table");
    }

    @Test
    void aRunWithNoRollbackHasShownTooLittle() {
        notes.remove(0);

        assertThat(verdict().isClean()).isTrue();
        assertThat(verdict().passes()).isFalse();
    }

    @Test
    void aRunWithOrderCheckedOnTooFewKeysHasShownTooLittle() {
        committed.put(1, new Place(-1, 1));

        assertThat(verdict().isClean()).isTrue();
        assertThat(verdict().passes()).isFalse();
    }

    private void assertFailsWith(String findings) {
        assertThat(verdict().passes()).isFalse();
        assertThat(conclusion()).startsWith("FAILED").contains(" " + findings);
    }

    private String conclusion() {
        return PaymentsReport.conclusion(verdict(), 7);
    }

    private PaymentsVerdict verdict() {
        return PaymentsVerdict.of(List.of(), notes, failed, committed, found, deadLetters, outboxRows);
    }
}
