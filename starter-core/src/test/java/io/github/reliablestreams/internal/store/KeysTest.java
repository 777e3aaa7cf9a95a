package io.github.reliablestreams.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.lettuce.core.cluster.SlotHash;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class KeysTest {

    @Property(seed = "1", tries = 300)
    void helperKeysShareTheirStreamsPrefixAndSlot(
            @ForAll("names") String stream, @ForAll("names") String text, @ForAll boolean prefixed) {
        String prefix = prefixed ? "预演%:" : "";
        Keys keys = new Keys(prefix, stream);

        assertThat(Stream.of(
                        keys.due(text),
                        keys.crashes(text),
                        keys.reservations(text),
                        keys.lastTurn(text),
                        keys.owners(text),
                        keys.moves(text),
                        keys.paused(text),
                        keys.partitionCount(),
                        keys.lastPartitionCount(),
                        keys.replayLock(),
                        keys.delayedDueTimes(),
                        keys.delayedEntries(),
                        keys.scheduleIds(),
                        keys.transfer(),
                        keys.acceptedTransfer(),
                        keys.handled(text, new IdempotencyKey(text, text)).name(),
                        keys.sent(new IdempotencyKey(null, text)).name(),
                        keys.handledIndex(text),
                        keys.sentIndex(),
                        keys.spreadNote(text),
                        keys.absent(),
                        keys.receipt(text),
                        keys.scratch()))
                .allMatch(key -> new String(key, UTF_8).startsWith(prefix))
                .extracting(SlotHash::getSlot)
                .containsOnly(SlotHash.getSlot((prefix + stream).getBytes(UTF_8)));
    }

    @Property(seed = "3", tries = 300)
    void aKeyOfFormat1IsRecognized(@ForAll("names") String type, @ForAll("names") String text) {
        Keys keys = new Keys("", "订单");
        IdempotencyKey key = new IdempotencyKey(type, text);

        assertThat(List.of(keys.handled("billing", key), keys.sent(key)))
                .extracting(stored -> new String(stored.name(), UTF_8))
                .allMatch(Keys::isIdempotencyKey);
    }

    @Property(seed = "4", tries = 300)
    void shardsFallEvenlyOnThreePrimariesAndWithinThePatternForPartitions(@ForAll("names") String name) {
        String stream = name.replace('}', 'x');

        List<byte[]> shards = new Keys("eu:", stream)
                .spreadOverSlots().stream()
                        .map(keys -> keys.handledIndex("billing"))
                        .toList();

        assertThat(shards).allMatch(key -> new String(key, UTF_8).startsWith("eu:{eu:" + stream + ":"));
        assertThat(shards)
                .extracting(key -> SlotHash.getSlot(key) * 3 / SlotHash.SLOT_COUNT)
                .containsExactly(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2);
    }

    /** Every way to cut one text into parts is tried, since such parts are the ones that could join up alike. */
    @Property(seed = "2", tries = 60)
    void differentPartsNeverGiveTheSameKey(@ForAll("pieces") List<String> pieces) {
        Set<String> parts = new HashSet<>(List.of("%3A", ":", "{}", "%7B}", "%7B%7D"));
        for (int from = 0; from < pieces.size(); from++) {
            for (int to = from + 1; to <= pieces.size(); to++) {
                parts.add(String.join("", pieces.subList(from, to)));
                parts.add(String.join(":", pieces.subList(from, to)));
            }
        }
        List<byte[]> all = new ArrayList<>();
        for (String stream : new HashSet<>(List.of("a", "{a}", "{a}:" + pieces.get(0), "a}:" + pieces.get(0)))) {
            Keys keys = new Keys("", stream);
            Collections.addAll(
                    all,
                    keys.scratch(),
                    keys.absent(),
                    keys.sentIndex(),
                    keys.partitionCount(),
                    keys.lastPartitionCount(),
                    keys.replayLock(),
                    keys.delayedDueTimes(),
                    keys.delayedEntries(),
                    keys.scheduleIds(),
                    keys.transfer(),
                    keys.acceptedTransfer());
            for (String first : parts) {
                Collections.addAll(
                        all,
                        keys.due(first),
                        keys.crashes(first),
                        keys.reservations(first),
                        keys.plainReservations(first),
                        keys.lastTurn(first),
                        keys.owners(first),
                        keys.moves(first),
                        keys.paused(first),
                        keys.receipt(first),
                        keys.handledIndex(first),
                        keys.spreadNote(first),
                        keys.sent(new IdempotencyKey(null, first)).name());
                for (String second : parts) {
                    all.add(keys.sent(new IdempotencyKey(first, second)).name());
                    all.add(keys.handled(first, new IdempotencyKey(null, second))
                            .name());
                    parts.forEach(third -> all.add(keys.handled(first, new IdempotencyKey(second, third))
                            .name()));
                }
            }
        }

        assertThat(all.stream().map(ByteBuffer::wrap).distinct().count()).isEqualTo(all.size());
    }

    @Provide
    Arbitrary<List<String>> pieces() {
        return piece().list().ofSize(3);
    }

    @Provide
    Arbitrary<String> names() {
        return piece().list().ofMinSize(1).ofMaxSize(6).map(pieces -> String.join("", pieces));
    }

    private static Arbitrary<String> piece() {
        return Arbitraries.of("a", "{", "}", "{}", ":", "%", "%3A", "due", "sent", "scratch", "订单", " ", "\n");
    }
}
