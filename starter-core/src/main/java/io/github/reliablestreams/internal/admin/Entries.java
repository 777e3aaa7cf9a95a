package io.github.reliablestreams.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin.Browse;
import io.github.reliablestreams.StreamAdmin.Page;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.DelayStore;
import io.github.reliablestreams.internal.store.KeyView;
import io.github.reliablestreams.internal.store.Layout;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Shows a stream's entries as they are stored. */
final class Entries {

    static final int BYTES_IN_A_PAGE = 8 << 20;

    private Entries() {}

    static Page<StoredEntry> page(Layout layout, StreamSettings settings, Browse browse) {
        Comparator<Cursor> order = browse.backward() ? Comparator.reverseOrder() : Comparator.naturalOrder();
        NavigableMap<Cursor, Fields> found = new TreeMap<>(order);
        TreeSet<Cursor> cutShort = new TreeSet<>(order);
        List<KeyView> keys = layout.partitions();
        for (int i = 0; i < keys.size(); i++) {
            int partition = i;
            EntryId start = Cursor.startOf(browse, partition);
            KeyView.Range range = keys.get(i)
                    .read(
                            browse.backward() ? EntryId.ZERO : start,
                            browse.backward() ? start : EntryId.LAST,
                            browse.backward(),
                            browse.size(),
                            BYTES_IN_A_PAGE / keys.size());
            range.entries().forEach(entry -> found.put(new Cursor(entry.id(), partition), entry.fields()));
            if (range.hasMore()) {
                cutShort.add(new Cursor(
                        range.entries().get(range.entries().size() - 1).id(), partition));
            }
        }

        // Beyond where one partition's reading stopped, the merge could miss its entries.
        List<Map.Entry<Cursor, Fields>> page = (cutShort.isEmpty() ? found : found.headMap(cutShort.first(), true))
                .entrySet().stream().limit(browse.size()).toList();
        boolean hasMore = !cutShort.isEmpty() || page.size() < found.size();
        return new Page<>(
                page.stream()
                        .map(entry -> describe(entry.getKey(), entry.getValue(), settings))
                        .toList(),
                hasMore ? page.get(page.size() - 1).getKey().toString() : null);
    }

    static Page<FoundMessage> delayed(Layout layout, StreamSettings settings, @Nullable String from, int size) {
        return new DuePages(layout.delayed()).page(from, size, item -> {
            // After each partition's own set comes that of the messages to transfer, which wait in partition 0.
            int partition = item.partition() % layout.partitions().size();
            KeyView key = layout.partitions().get(partition);
            Cursor place = new Cursor(EntryId.parse(item.id()), partition);
            return key.delayedEntries().get(place.id()).flatMap(fields -> Found.delayed(key, place, fields, settings));
        });
    }

    static boolean cancelDelayed(Layout layout, String ticket, int partition) {
        Assert.isTrue(
                ticket.matches(Needle.DELAYED_TICKET + "\\d+-\\d{6,}"),
                () -> Text.quote(ticket) + " is not a delayed message's ticket, such as delayed:1767225600000-000000");
        int count = layout.partitions().size();
        Assert.isTrue(
                partition >= 0 && partition < count,
                () -> "The partition must be from 0 to " + (count - 1) + ", but was " + partition);
        return new DelayStore(layout.redis(), layout.partitions().get(partition).keys())
                .cancel(ticket.substring(Needle.DELAYED_TICKET.length()));
    }

    static StoredEntry describe(Cursor place, Fields stored, StreamSettings settings) {
        return describe(place.id().toString(), place.partition(), place.id().instant(), stored, settings);
    }

    static StoredEntry describe(String id, int partition, Instant time, Fields stored, StreamSettings settings) {
        List<StoredEntry.Field> fields = IntStream.range(0, stored.count())
                .mapToObj(i -> new StoredEntry.Field(new String(stored.name(i), UTF_8), stored.value(i)))
                .toList();
        Map<String, String> headers = new LinkedHashMap<>();
        fields.forEach(field -> headers.put(field.name(), field.text()));
        String payload = settings.payloadField().isEmpty() ? null : headers.remove(settings.payloadField());
        String key = headers.remove(new String(Fields.KEY, UTF_8));
        String type = headers.remove(settings.typeField());
        return new StoredEntry(id, partition, time, payload, key, type, Collections.unmodifiableMap(headers), fields);
    }
}
