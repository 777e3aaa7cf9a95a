package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.chaos.Fault.Kind.BLACKHOLE;
import static io.github.reliablestreams.chaos.Fault.Kind.CUT;
import static io.github.reliablestreams.chaos.Fault.Kind.FAILOVER;
import static io.github.reliablestreams.chaos.Fault.Kind.FULL_SERVER;
import static io.github.reliablestreams.chaos.Fault.Kind.KILL;
import static io.github.reliablestreams.chaos.Fault.Kind.LONG_FREEZE;
import static io.github.reliablestreams.chaos.Fault.Kind.RESTART;
import static io.github.reliablestreams.chaos.Fault.Kind.ROLLING_RESTART;
import static io.github.reliablestreams.chaos.Fault.Kind.SHORT_FREEZE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Times are in seconds. */
class ExcusesTest {

    private static final Entry ENTRY = new Entry(5, 1);

    @Test
    void aKillExplainsWhatItsVictimWasRunningOrHadJustFinished() {
        Fault kill = fault(KILL, "a", 100, 100);

        assertThat(explain(Run.begun("a", Workload.Group.SHIPPING, ENTRY, 1, 90_000), run("b", 115), kill))
                .contains(KILL);
        assertThat(explain(run("a", 99.5), run("b", 115), kill)).contains(KILL);
    }

    @Test
    void aKillExplainsNothingOlderNothingElsewhereAndNothingBeforeIt() {
        Fault kill = fault(KILL, "a", 100, 100);

        assertThat(explain(run("a", 98), run("b", 115), kill)).isEmpty();
        assertThat(explain(run("b", 99.5), run("c", 115), kill)).isEmpty();
        assertThat(explain(run("a", 99.5), run("b", 99.8), kill)).isEmpty();
    }

    @Test
    void faultsThatALeaseOutlastsExplainNothing() {
        for (Fault fault : List.of(
                fault(CUT, "a", 100, 100),
                fault(BLACKHOLE, "a", 100, 100),
                fault(SHORT_FREEZE, "a", 100, 106),
                fault(RESTART, null, 100, 107))) {
            assertThat(explain(run("a", 99.9), run("b", 115), fault)).isEmpty();
        }
    }

    @Test
    void aRollingRestartExplainsNothingAndLengthensNoAbsence() {
        Fault rolling = fault(ROLLING_RESTART, null, 100, 140);

        assertThat(explain(run("a", 101), run("b", 130), rolling)).isEmpty();
        assertThat(explain(run("a", 99), run("b", 130), fault(BLACKHOLE, "a", 98, 98), rolling))
                .isEmpty();
    }

    @Test
    void aFullServerExplainsNothingAndLengthensNoAbsence() {
        Fault full = fault(FULL_SERVER, null, 100, 140);

        assertThat(explain(run("a", 101), run("b", 130), full)).isEmpty();
        assertThat(explain(run("a", 99), run("b", 130), fault(BLACKHOLE, "a", 98, 98), full))
                .isEmpty();
    }

    @Test
    void aLongFreezeExplainsARepeatOnlyOnceTheLeaseCanHavePassed() {
        Fault freeze = fault(LONG_FREEZE, "a", 100, 120);

        assertThat(explain(run("a", 99.9), run("b", 115), freeze)).contains(LONG_FREEZE);
        assertThat(explain(run("a", 99.9), run("b", 105), freeze)).isEmpty();
        assertThat(explain(run("a", 125), run("b", 140), freeze)).isEmpty();
    }

    @Test
    void aThawedConsumerMayRunWhatItWasAboutToButNotLater() {
        Fault freeze = fault(LONG_FREEZE, "a", 100, 120);

        assertThat(explain(run("b", 115), run("a", 120.1), freeze)).contains(LONG_FREEZE);
        assertThat(explain(run("b", 115), run("a", 123), freeze)).isEmpty();
        assertThat(explain(run("b", 50), run("a", 120.1), freeze)).isEmpty();
    }

    @Test
    void aFailoverExplainsWhatEndedAroundItOnAnyInstance() {
        Fault failover = fault(FAILOVER, null, 100, 103);

        assertThat(explain(run("b", 99.5), run("a", 104), failover)).contains(FAILOVER);
        assertThat(explain(run("b", 97), run("a", 104), failover)).isEmpty();
        assertThat(explain(run("b", 110), run("a", 111), failover)).isEmpty();
    }

    @Test
    void onlyADeadLetterAfterAFailoverMayStillBeWaitingForAReplica() {
        Fault failover = fault(FAILOVER, null, 85, 88);
        Fault freeze = fault(LONG_FREEZE, "a", 100, 120);
        Run later = run("b", 115);

        assertThat(explain(rejected("a", 96), later, failover, freeze)).contains(LONG_FREEZE);
        assertThat(explain(rejected("a", 93), later, failover, freeze)).isEmpty();
        assertThat(explain(rejected("a", 96), later, freeze)).isEmpty();
        assertThat(explain(run("a", 96), later, failover, freeze)).isEmpty();
    }

    @Test
    void faultsAddUpOnlyWithNoBreakBetweenThem() {
        Fault blackhole = fault(BLACKHOLE, "a", 100, 100);
        Run earlier = run("a", 100.5);
        Run later = run("b", 125);

        assertThat(explain(earlier, later, blackhole, fault(KILL, "a", 103, 103)))
                .contains(KILL);
        assertThat(explain(earlier, later, blackhole, fault(RESTART, null, 104, 111)))
                .contains(RESTART);
        assertThat(explain(earlier, later, blackhole, fault(KILL, "a", 108, 108)))
                .isEmpty();
    }

    @Test
    void theFaultThatIsNamedIsTheLastToHitTheLivingInstance() {
        Fault restart = fault(RESTART, null, 100, 110);
        Run unfinished = Run.begun("a", Workload.Group.SHIPPING, ENTRY, 1, 94_000);

        assertThat(explain(run("a", 111), run("b", 127), restart, fault(LONG_FREEZE, "a", 112, 132)))
                .contains(LONG_FREEZE);
        assertThat(explain(unfinished, run("b", 115), fault(KILL, "a", 95, 95), restart))
                .contains(KILL);
    }

    private static Optional<Fault.Kind> explain(Run earlier, Run later, Fault... faults) {
        return new Excuses(List.of(faults)).explain(earlier, later);
    }

    private static Fault fault(Fault.Kind kind, String instance, long start, long end) {
        return new Fault(kind, instance, start * 1000, end * 1000);
    }

    private static Run rejected(String instance, long time) {
        return run(instance, (double) time).ended(time * 1000, Run.Ending.REJECTED);
    }

    private static Run run(String instance, double time) {
        long millis = Math.round(time * 1000);
        return Run.begun(instance, Workload.Group.SHIPPING, ENTRY, 1, millis).ended(millis, Run.Ending.SUCCEEDED);
    }
}
