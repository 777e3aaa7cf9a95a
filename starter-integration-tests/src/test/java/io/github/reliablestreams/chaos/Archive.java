package io.github.reliablestreams.chaos;

import static io.github.reliablestreams.fixture.Conditions.await;

import io.github.reliablestreams.fixture.Topology;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Copies every entry of some streams before the library trims it, as the library does with all finished entries on a
 * full server. A group of the archive's own keeps only the entries that have yet to be copied.
 */
final class Archive {

    static final String GROUP = "archive";

    private static final String BEGINNING = "0-0";
    private static final int PAGE = 1000;

    /** An entry of this age has reached the replica, so no failover will undo it. */
    private static final long SETTLED_MILLIS = 10_000;

    private final Topology topology;
    private final Books books;
    private final BiConsumer<String, StreamMessage<String, String>> copies;
    private final Map<String, String> lastCopied = new LinkedHashMap<>();

    /** @param copies takes each Redis key's entries, once and in order */
    Archive(Topology topology, List<String> keys, BiConsumer<String, StreamMessage<String, String>> copies) {
        this.topology = topology;
        this.books = new Books(topology);
        this.copies = copies;
        for (String key : keys) {
            topology.redis()
                    .xgroupCreate(StreamOffset.from(key, BEGINNING), GROUP, XGroupCreateArgs.Builder.mkstream());
            lastCopied.put(key, BEGINNING);
        }
    }

    void copySettled() {
        String upTo = String.valueOf(System.currentTimeMillis() - SETTLED_MILLIS);
        lastCopied.replaceAll((key, id) -> copy(key, id, upTo));
    }

    /** Don't call this just before a failover, which could undo an entry that was copied. */
    void copyAll() {
        lastCopied.replaceAll((key, id) -> copy(key, id, "+"));
    }

    private String copy(String key, String id, String upTo) {
        String last = id;
        List<StreamMessage<String, String>> page;
        do {
            page = pageAfter(key, last, upTo);
            for (StreamMessage<String, String> entry : page) {
                copies.accept(key, entry);
                last = entry.getId();
            }
        } while (page.size() == PAGE);
        StreamOffset<String> position = StreamOffset.from(key, last);
        await("the archive's group moves on").until(() -> topology.redis().xgroupSetid(position, GROUP), "OK"::equals);
        return last;
    }

    private List<StreamMessage<String, String>> pageAfter(String key, String id, String upTo) {
        return await("Redis lists the entries of " + key)
                .until(() -> books.entriesAfter(key, id, upTo, PAGE), Objects::nonNull);
    }
}
