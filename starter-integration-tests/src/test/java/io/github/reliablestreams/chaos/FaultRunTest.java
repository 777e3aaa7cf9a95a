package io.github.reliablestreams.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.fixture.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.StringUtils;

/** The run on Redis has so many JVMs that it gets the machine to itself, after all other tests of this module. */
class FaultRunTest {

    @Test
    @Tag("alone")
    void oneRoundOfEveryFaultOnEveryDeploymentLosesNothingKeepsOrderAndRepeatsOnlyWithCause() {
        String log = Path.of("target", "fault-run-test.log").toAbsolutePath().toString();
        try (ChildJvm run = ChildJvm.start(FaultRun.class, "1", "0", log, "redis")) {
            int status = run.awaitExit(FaultRun.OVERTIME.plusMinutes(1));
            run.lines().forEach(System.out::println);

            assertThat(status).as("the exit status of %s", run).isZero();
            assertThat(row(run, "Faults")).containsExactly("8", "8", "8", "24");
            assertThat(row(run, "  during a full server")).isNotEmpty();
            assertThat(row(run, "Lost")).containsOnly("0");
            assertThat(row(run, "  their keys")).containsExactly("1,000", "1,000", "1,000", "3,000");
            assertThat(row(run, "  out of order")).containsOnly("0");
            assertThat(row(run, "Delayed messages run")).doesNotContain("0");
            assertThat(row(run, "Retries")).doesNotContain("0");
            assertThat(row(run, "Dead-lettered")).doesNotContain("0");
            assertThat(row(run, "  though not meant to fail")).containsOnly("0");
        }
    }

    @Test
    void aBriefRoundOfFaultsLeavesEachCommittedOrderOnceAndInOrderInBothLedgers(@TempDir Path journals)
            throws IOException, InterruptedException {
        Report report = new Report();
        PaymentsSite site = new PaymentsSite(journals, report);
        try {
            PaymentsVerdict verdict = site.run(PaymentsSchedule::briefRound, Duration.ZERO);
            PaymentsReport.print(verdict, report);

            assertThat(verdict.passes()).as(PaymentsReport.findings(verdict)).isTrue();
            assertThat(verdict.faults()).hasSameSizeAs(PaymentsSchedule.briefRound());
            assertThat(verdict.tallies().values())
                    .hasSize(4)
                    .allMatch(tally -> tally.size() == verdict.committed().size());
        } finally {
            Files.write(
                    Path.of("target", "payments-run-test.log"), site.output().toList());
        }
    }

    private static String[] row(ChildJvm run, String label) {
        String line = run.lines().stream()
                .filter(candidate -> candidate.startsWith(label + "  "))
                .findFirst()
                .orElseThrow();
        return StringUtils.tokenizeToStringArray(line.substring(label.length()), " ");
    }
}
