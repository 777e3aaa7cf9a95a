package io.github.reliablestreams.behaviour;

import static io.github.reliablestreams.DeadLetterFilter.all;
import static io.github.reliablestreams.DeadLetterFilter.ofIds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.tuple;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.OutgoingMessage;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.ErrorGroup;
import io.github.reliablestreams.StreamAdmin.Errors;
import io.github.reliablestreams.StreamAdmin.Page;
import io.github.reliablestreams.fixture.App;
import io.github.reliablestreams.fixture.Deployment;
import io.github.reliablestreams.fixture.OnEveryDeployment;
import io.github.reliablestreams.fixture.Seed;
import io.github.reliablestreams.fixture.TestStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

@OnEveryDeployment
class BrowseTest {

    private final TestStream orders;
    private final Seed seed;

    @AutoClose
    private final App app;

    BrowseTest(Deployment deployment) {
        this.orders = TestStream.on(deployment.shared());
        this.seed = new Seed(orders);
        this.app = App.on(orders.topology().properties()).start();
    }

    @Test
    void pagesOfAnySizeShowEachEntryOnceInOrderEvenWherePartitionsShareIds() {
        List<Seed> partitions = seed.partitions(3);
        partitions.get(0).entries(1, 3);
        partitions.get(1).entries(2, 5);
        partitions.get(2).entries(2, 2);
        List<String> expected = new ArrayList<>(List.of("1/0", "2/0", "2/1", "2/2", "3/0", "3/1", "4/1", "5/1"));

        for (int size : new int[] {1, 2, 3, 8, 9}) {
            assertThat(places(Browse.oldest(size))).isEqualTo(expected);
            Collections.reverse(expected);
            assertThat(places(Browse.newest(size))).isEqualTo(expected);
            Collections.reverse(expected);
        }
        assertThat(places(Browse.oldest(2).from(" 3-0 "))).containsExactly("3/0", "3/1", "4/1", "5/1");
        assertThat(places(Browse.newest(2).from(Instant.ofEpochMilli(2)))).containsExactly("2/2", "2/1", "2/0", "1/0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> places(Browse.oldest(1).from("yesterday")))
                .withMessageContaining("'yesterday' is not an entry id");
    }

    @Test
    void aPageThatRedisReadsInSeveralStepsIsWholeInEitherDirection() {
        seed.lua("for i = 1, 25 do redis.call('XADD', KEYS[1], i .. '-0', 'payload', string.rep('x', 1e5)) end");
        List<String> expected = new ArrayList<>(
                IntStream.rangeClosed(1, 25).mapToObj(i -> i + "/0").toList());

        // A step ends after five of these entries.
        for (int size : new int[] {5, 6, 10, 24, 25}) {
            assertThat(app.admin().entries(orders.name(), Browse.oldest(size)).items())
                    .hasSize(size);
            assertThat(places(Browse.oldest(size))).isEqualTo(expected);
            Collections.reverse(expected);
            assertThat(places(Browse.newest(size))).isEqualTo(expected);
            Collections.reverse(expected);
        }
        assertThat(app.admin().entries(orders.name(), Browse.oldest(25)).next()).isNull();
        orders.redis().del(orders.name());
    }

    @Test
    void aPageOfLargeEntriesIsCutShortAndTheNextGoesOn() {
        seed.lua("for i = 1, 5 do redis.call('XADD', KEYS[1], i .. '-0', 'payload', string.rep('x', 3e6)) end");

        assertThat(app.admin().entries(orders.name(), Browse.oldest(100)).items())
                .hasSize(3);
        assertThat(places(Browse.oldest(100))).hasSize(5).doesNotHaveDuplicates();
        orders.redis().del(orders.name());
    }

    @Test
    void anEntryShowsItsPartsAndItsFields() {
        String id = app.streams()
                .send(orders.name(), OutgoingMessage.of("é").key("k").type("T").header("h", "v"));
        orders.add("event", "created", "event", "again");

        List<StoredEntry> entries =
                app.admin().entries(orders.name(), Browse.oldest(9)).items();
        assertThat(entries.get(0))
                .extracting("id", "payload", "key", "type", "headers")
                .containsExactly(id, "é", "k", "T", Map.of("h", "v"));
        assertThat(entries.get(1).payload()).isNull();
        assertThat(entries.get(1).fields()).map(Object::toString).containsExactly("event=created", "event=again");
    }

    @Test
    void deadLettersAreFilteredByGroupErrorTimeAndId() {
        seed.deadLetter("10-0", "billing", "Read timed out", "payload", "a");
        seed.deadLetter("20-0", "audit", "Read timed out", "payload", "b");
        seed.deadLetter("20-1", "billing", "Card declined", "payload", "c");
        seed.deadLetter("30-0", "billing", "read TIMED out", "payload", "d");
        orders.deadLetters().add("payload", "foreign");

        assertThat(payloads(all(), Browse.newest(2))).containsExactly("foreign", "d", "c", "b", "a");
        assertThat(payloads(all().group("billing"), Browse.oldest(1))).containsExactly("a", "c", "d");
        assertThat(payloads(all().group("billing").error("timed out"), Browse.oldest(9)))
                .containsExactly("a", "d");
        assertThat(payloads(all().error(DeadLetter.FOREIGN), Browse.oldest(9))).containsExactly("foreign");
        Instant twenty = Instant.ofEpochMilli(20);
        assertThat(payloads(all().since(twenty).until(twenty), Browse.oldest(9)))
                .containsExactly("b", "c");
        assertThat(payloads(all(), Browse.newest(9).from(twenty))).containsExactly("c", "b", "a");
        assertThat(payloads(ofIds("10-0", "30-0", "11-0"), Browse.newest(1))).containsExactly("d", "a");
        assertThat(payloads(ofIds(), Browse.newest(1))).isEmpty();
        assertThat(app.admin()
                        .deadLetters(orders.name(), all(), Browse.oldest(1))
                        .items()
                        .get(0))
                .extracting("id", "message.id", "group", "attempts", "errorKind", "errorTrace")
                .containsExactly("10-0", "7-0", "billing", 3, "handler", "trace of Read timed out");
    }

    @Test
    void errorsThatDifferOnlyInTheirValuesAreOneGroupThatAFilterSelects() {
        seed.deadLetter("1-0", "billing", "No customer 'ann' for order A-17", "payload", "a");
        seed.deadLetter("2-0", "billing", "Card declined", "payload", "b");
        seed.deadLetter("3-0", "billing", "No customer 'bob' for order " + UUID.randomUUID(), "payload", "c");
        seed.deadLetter("4-0", "audit", "Card declined", "payload", "d");

        Errors errors = app.admin().errors(orders.name(), all());
        assertThat(errors.complete()).isTrue();
        assertThat(errors.groups())
                .extracting(
                        ErrorGroup::count,
                        group -> group.firstAt().toEpochMilli(),
                        group -> group.latest().id())
                .containsExactly(tuple(2L, 1L, "3-0"), tuple(1L, 4L, "4-0"), tuple(1L, 2L, "2-0"));
        assertThat(payloads(all().errorId(errors.groups().get(0).latest().errorId()), Browse.oldest(9)))
                .containsExactly("a", "c");
    }

    @Test
    void oneSearchReadsABoundedNumberOfDeadLettersAndSaysSo() {
        seed.deadLetter("1-0", "audit", "rare", "payload", "needle");
        seed.deadLetters("billing", 5200);

        Errors errors = app.admin().errors(orders.name(), all());
        assertThat(errors).extracting("examined", "complete").containsExactly(5000L, false);
        Page<DeadLetter> first = app.admin().deadLetters(orders.name(), all().group("audit"), Browse.newest(9));
        assertThat(first.items()).isEmpty();
        assertThat(payloads(all().group("audit"), Browse.newest(9).from(first.next())))
                .containsExactly("needle");
    }

    private List<String> places(Browse browse) {
        return pages(browse, page -> app.admin().entries(orders.name(), page)).stream()
                .map(entry -> entry.time().toEpochMilli() + "/" + entry.partition())
                .toList();
    }

    private List<String> payloads(DeadLetterFilter filter, Browse browse) {
        return pages(browse, page -> app.admin().deadLetters(orders.name(), filter, page)).stream()
                .map(letter -> letter.message().payload())
                .toList();
    }

    private static <T> List<T> pages(Browse first, Function<Browse, Page<T>> fetch) {
        List<T> items = new ArrayList<>();
        for (Browse browse = first; browse != null; ) {
            Page<T> page = fetch.apply(browse);
            assertThat(page.items()).hasSizeLessThanOrEqualTo(browse.size());
            items.addAll(page.items());
            browse = page.next() == null ? null : browse.from(page.next());
        }
        return items;
    }
}
