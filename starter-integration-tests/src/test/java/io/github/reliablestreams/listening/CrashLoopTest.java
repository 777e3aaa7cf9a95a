package io.github.reliablestreams.listening;

import static io.github.reliablestreams.fixture.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.fixture.ChildJvm;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrashLoopTest {

    private final Billing billing = Billing.onSharedServer();
    private final Billing reports = Billing.onSharedServer();

    @ParameterizedTest(name = "max-attempts {0}")
    @ValueSource(ints = {10, 1})
    void aMessageThatHaltsTheJvmIsDeadLetteredAfterThreeCrashesAndCondemnsNoOther(int maxAttempts) {
        List<String> good = Billing.numbered("good ", 9);
        Set<String> handled = new HashSet<>();
        try (ChildJvm child = start(maxAttempts)) {
            child.awaitLine("listening");
            billing.addToOneRead("culprit", good);
            reports.add("slow");

            assertThat(child.awaitExit()).isEqualTo(ChildInstance.HALTED);
            assertThat(billing.pendingByConsumer().values()).as("read together").containsExactly(10L);
            assertThat(reports.pending()).isOne();
        }

        int crashes = 1;
        for (boolean crashed = true; crashed; ) {
            try (ChildJvm child = start(maxAttempts)) {
                await("a crash or the end").until(() -> !child.isAlive() || billing.pending() + reports.pending() == 0);
                crashed = !child.isAlive();
                child.kill();
                handled.addAll(ChildInstance.handledBy(child));
            }
            crashes += crashed ? 1 : 0;
            assertThat(crashes).isLessThanOrEqualTo(3);
        }

        assertThat(handled).containsAll(good).contains("slow").hasSize(10);
        assertThat(billing.orders().deadLetters().entries())
                .extracting("payload", "error_kind")
                .containsExactly(tuple("culprit", "crash"));
        assertThat(reports.orders().deadLetters().length()).isZero();
        assertThat(billing.orders().redis().keys("{" + billing.orders().name() + "}*"))
                .isEmpty();
    }

    private ChildJvm start(int maxAttempts) {
        return billing.child(
                "test.halt-on=culprit",
                "test.reports=" + reports.orders().name(),
                "listener.lease=3s",
                "listener.retry.max-attempts=" + maxAttempts);
    }
}
