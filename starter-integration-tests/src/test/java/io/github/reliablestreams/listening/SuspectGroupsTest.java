package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.StreamListener;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.ChildJvm;
import io.github.reliablestreams.fixture.Recorder;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;

/** A suspect is a message that was running in two or more crashes. Most suspects only happened to be there. */
class SuspectGroupsTest {

    private static final int CONCURRENCY = 16;

    private final Billing billing = Billing.onSharedServer();

    @Test
    void fiveKillsInARowDeadLetterNoHarmlessJobAndHoldUpNoNewMessage() {
        List<String> jobs = Billing.numbered("long ", CONCURRENCY);
        billing.add(jobs);

        for (int kill = 1; kill <= 5; kill++) {
            try (ChildJvm child = start()) {
                boolean suspects = kill > 2;
                int atOnce = suspects ? 2 : CONCURRENCY;
                child.awaitLine("started long");
                await(atOnce + " jobs run at once before kill " + kill)
                        .until(() -> child.linesContaining("started long").size() >= atOnce);
                if (suspects) {
                    billing.add("new " + kill);
                    child.awaitLine("handled new " + kill);
                    await("the new message is acknowledged").until(() -> billing.pending() == jobs.size());
                }
                child.kill();
            }
        }

        Recorder survivor = new Recorder();
        try (App app = billing.instance(survivor)
                .listenerDefault("concurrency", CONCURRENCY)
                .start()) {
            billing.awaitDrained();
            assertThat(billing.orders().deadLetters().entries()).isEmpty();
            assertThat(survivor.handled()).containsExactlyInAnyOrderElementsOf(jobs);
            assertThat(survivor.started()).allMatch(message -> message.attempt() == 1);
            assertThat(app.lost()).isZero();
        }
    }

    @Test
    void aCulpritAmongTwoHundredIsDeadLetteredAloneByTheSixthCrash() {
        List<String> jobs = Billing.numbered("job ", 199);
        billing.add(jobs.subList(0, 20));
        billing.add("culprit");
        billing.add(jobs.subList(20, jobs.size()));
        Set<String> handled = new HashSet<>();

        int crashes = 0;
        for (boolean crashed = true; crashed; ) {
            try (ChildJvm child = start()) {
                await("a crash or the end").until(() -> {
                    handled.addAll(ChildInstance.handledBy(child));
                    return !child.isAlive() || (handled.containsAll(jobs) && billing.pending() == 0);
                });
                crashed = !child.isAlive();
                if (crashed) {
                    assertThat(child.awaitExit()).as("%s", child).isEqualTo(ChildInstance.HALTED);
                    handled.addAll(ChildInstance.handledBy(child));
                    assertThat(++crashes).isLessThanOrEqualTo(6);
                }
            }
        }

        assertThat(handled).containsExactlyInAnyOrderElementsOf(jobs);
        assertThat(billing.orders().deadLetters().entries())
                .extracting("payload", "error_kind")
                .containsExactly(tuple("culprit", "crash"));
    }

    private ChildJvm start() {
        return ChildJvm.start(
                Child.class,
                billing.orders().topology().properties(),
                "--test.stream=" + billing.orders().name(),
                "--reliable-streams.defaults.listener.lease=2s");
    }

    public static final class Child {

        public static void main(String[] args) {
            SpringApplication.run(new Class<?>[] {App.Starter.class, Child.class}, args);
        }

        @StreamListener(stream = "${test.stream}", group = Billing.GROUP, concurrency = "" + CONCURRENCY)
        void on(String payload) throws InterruptedException {
            System.out.println("started " + payload);
            if (payload.startsWith("long")) {
                new CountDownLatch(1).await();
            }
            // The jobs outlast the culprit, so that those which start with it are still running at the crash.
            Thread.sleep(payload.startsWith("job") ? 200 : 50);
            if (payload.equals("culprit")) {
                Runtime.getRuntime().halt(ChildInstance.HALTED);
            }
            System.out.println("handled " + payload);
        }
    }
}
