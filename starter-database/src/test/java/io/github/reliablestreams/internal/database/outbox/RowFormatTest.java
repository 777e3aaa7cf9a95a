package io.github.reliablestreams.internal.database.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.entry.NewEntry;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class RowFormatTest {

    private static final Fields FIELDS = new Fields("p".getBytes(UTF_8), new byte[] {-1, 0}, new byte[0], new byte[0]);

    /** Rows that users have stored are in this form, so it must stay readable. */
    private static final byte[] STORED = HexFormat.of()
            .parseHex("01" + "01" + "00000000000003e8" + "0000000154" + "00000002c3a9" + "0000000170" + "00000002ff00"
                    + "00000000" + "00000000");

    @Test
    void theStoredFormOfVersionOneIsWrittenAndRead() {
        NewEntry entry = new NewEntry(FIELDS, new IdempotencyKey("T", "é"), new NewEntry.Due(1000, true, null));

        assertThat(RowFormat.write(entry)).isEqualTo(STORED);
        assertThat(RowFormat.read(STORED)).usingRecursiveComparison().isEqualTo(entry);
    }

    @Test
    void aScheduleIdAndACancellationAreStoredAsVersionTwo() {
        NewEntry cancellation = NewEntry.cancelling("é");
        NewEntry message = new NewEntry(FIELDS, new IdempotencyKey("T", "k"), new NewEntry.Due(1000, true, "é"));

        assertThat(RowFormat.write(cancellation))
                .asHexString()
                .isEqualToIgnoringCase("02" + "00000002c3a9" + "02" + "0000000000000000" + "ffffffff" + "ffffffff");
        for (NewEntry entry : List.of(cancellation, message)) {
            assertThat(RowFormat.read(RowFormat.write(entry)))
                    .usingRecursiveComparison()
                    .isEqualTo(entry);
        }
    }

    @Test
    void whatAnEntryLacksStaysAbsent() {
        for (NewEntry entry : List.of(
                new NewEntry(FIELDS, null, null),
                new NewEntry(FIELDS, new IdempotencyKey(null, ""), new NewEntry.Due(0, false, null)))) {
            assertThat(RowFormat.read(RowFormat.write(entry)))
                    .usingRecursiveComparison()
                    .isEqualTo(entry);
        }
    }

    @Test
    void aRowThatIsCutShortOrOfAnotherVersionIsRefused() {
        byte[] newer = STORED.clone();
        newer[0] = 3;

        assertThatThrownBy(() -> RowFormat.read(newer)).hasMessageContaining("format");
        assertThatThrownBy(() -> RowFormat.read(Arrays.copyOf(STORED, 31))).hasMessageContaining("cut short");
    }
}
