package io.github.reliablestreams.internal.store;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.List;
import org.junit.jupiter.api.Test;

class AppendCostTest {

    @Test
    void aThousandSmallMessagesShareAScript() {
        assertThat(AppendCost.fitting(nCopies(1000, entry(200)))).isEqualTo(1000);
    }

    @Test
    void fewerShareOneIfEachTakesMoreCommands() {
        NewEntry scheduled = new NewEntry(entry(200).fields(), null, new NewEntry.Due(1000, true, "id"));

        assertThat(AppendCost.fitting(nCopies(1000, scheduled))).isBetween(100, 250);
    }

    @Test
    void aLargeMessageGoesAlone() {
        assertThat(AppendCost.fitting(List.of(entry(2_000_000), entry(200)))).isOne();
        assertThat(AppendCost.fitting(List.of(entry(200), entry(2_000_000)))).isOne();
    }

    private static NewEntry entry(int bytes) {
        return new NewEntry(new Fields(new byte[] {'p'}, new byte[bytes]), null, null);
    }
}
