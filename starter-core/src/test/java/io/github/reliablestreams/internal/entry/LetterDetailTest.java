package io.github.reliablestreams.internal.entry;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LetterDetailTest {

    /** Letters like this are in users' Redis, so it stays as it is when details are added. */
    private static final String EIGHT = "original_id 1-0 original_stream orders original_group billing delivery_count 3"
            + " failed_at noon error_kind handler error_reason declined error_trace none";

    @Test
    void aLetterWithTheFirstEightDetailsReadsWhateverItsOwnFieldsAreCalled() {
        assertThat(read("original_id mine error_kind mine " + EIGHT))
                .hasSize(8)
                .containsEntry(LetterDetail.ORIGINAL_ID, "1-0")
                .containsEntry(LetterDetail.ERROR_KIND, "handler")
                .containsEntry(LetterDetail.ERROR_TRACE, "none");
    }

    @Test
    void anEntryThatDoesNotEndInAllOfThemAfterFieldsOfItsOwnIsAnotherPrograms() {
        assertThat(read("payload x")).isEmpty();
        assertThat(read(EIGHT)).isEmpty();
        assertThat(read("payload x " + EIGHT + " note y")).isEmpty();
        assertThat(read("payload x other y " + EIGHT.replace(" error_trace none", "")))
                .isEmpty();
    }

    private static Map<LetterDetail, String> read(String words) {
        return LetterDetail.readFrom(new Fields(
                Stream.of(words.split(" ")).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new)));
    }
}
