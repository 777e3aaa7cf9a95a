package io.github.reliablestreams.internal.send;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.store.TrimStore.Size;
import org.junit.jupiter.api.Test;

class SizeLimitTest {

    private final SizeLimit limit = new SizeLimit(1000);

    @Test
    void aKeyThatFitsLosesNothing() {
        assertThat(limit.entriesToRemove(new Size(500, 1000))).isZero();
    }

    @Test
    void theShareOfEntriesThatGoesIsThatOfTheExcessUpToATenth() {
        assertThat(limit.entriesToRemove(new Size(500, 1001))).isOne();
        assertThat(limit.entriesToRemove(new Size(500, 1024))).isEqualTo(12);
        assertThat(limit.entriesToRemove(new Size(500, 1_000_000))).isEqualTo(50);
    }

    @Test
    void theNewestEntryStaysHoweverLargeItIs() {
        assertThat(limit.entriesToRemove(new Size(2, 1_000_000))).isOne();
        assertThat(limit.entriesToRemove(new Size(1, 1_000_000))).isZero();
    }

    @Test
    void singleEntriesAreDeletedOnlyBeyondHalfAsMuchAgain() {
        assertThat(limit.isFarExceededBy(new Size(10, 1500))).isFalse();
        assertThat(limit.isFarExceededBy(new Size(10, 1501))).isTrue();
    }

    @Test
    void aKeyIsMeasuredAfterAnEighthOfItsLimitButASmallOneNotAtEverySend() {
        assertThat(new SizeLimit(64 << 20).bytesBetweenMeasurements()).isEqualTo(8 << 20);
        assertThat(limit.bytesBetweenMeasurements()).isEqualTo(64 << 10);
    }
}
