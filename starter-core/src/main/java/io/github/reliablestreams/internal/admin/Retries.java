package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.FoundMessage.Place;
import io.github.reliablestreams.StreamAdmin.Page;
import io.github.reliablestreams.StreamAdmin.Result;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.store.GroupView;
import io.github.reliablestreams.internal.store.Layout;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A group's messages that wait for a retry, or for an outage to end. */
final class Retries {

    private static final int IDS_IN_A_CALL = 250;

    private final Layout layout;
    private final String group;
    private final Set<Integer> partitions;

    Retries(Layout layout, String group) {
        this.layout = layout;
        this.group = group;
        this.partitions = new GroupControl(layout, group).existing().keySet();
    }

    Page<FoundMessage> page(@Nullable String from, int size, StreamSettings settings) {
        return new DuePages(IntStream.range(0, layout.partitions().size())
                        .mapToObj(partition -> layout.view(partition, group).retries())
                        .toList())
                .page(from, size, item -> describe(item, settings));
    }

    private Optional<FoundMessage> describe(DuePages.Item item, StreamSettings settings) {
        Unfinished held =
                layout.view(item.partition(), group).lookUp(List.of(item.id())).get(item.id());
        if (held == null || (held.state() != Unfinished.State.RETRYING && held.state() != Unfinished.State.SHELVED)) {
            return Optional.empty();
        }
        Cursor place = new Cursor(EntryId.parse(item.id()), item.partition());
        return layout.partitions()
                .get(item.partition())
                .get(place.id())
                .map(fields -> new FoundMessage(
                        Place.STREAM,
                        Entries.describe(place, fields, settings),
                        null,
                        List.of(Found.fate(group, held)),
                        null));
    }

    /** The ids are listed first, so a message that fails again at once is not retried twice. */
    Result retryAll(boolean dryRun) {
        long done = 0;
        for (int partition : partitions) {
            GroupView view = layout.view(partition, group);
            DuePages pages = new DuePages(List.of(view.retries()));
            Set<String> ids = new LinkedHashSet<>();
            List<DuePages.Item> page = pages.after(DuePages.Item.START, 1000);
            while (!page.isEmpty()) {
                page.forEach(item -> ids.add(item.id()));
                page = page.size() < 1000 ? List.of() : pages.after(page.get(page.size() - 1), 1000);
            }
            done += retry(view, List.copyOf(ids), dryRun).size();
        }
        return new Result(done, Map.of());
    }

    Result retry(Collection<String> chosen, boolean dryRun) {
        Set<Cursor> wanted = chosen.stream().map(Cursor::parse).collect(Collectors.toSet());
        Set<Cursor> left = new HashSet<>(wanted);
        long done = 0;
        for (int partition : partitions) {
            List<String> ids = wanted.stream()
                    .filter(place -> place.partition() == partition || place.partition() == Cursor.ANY_PARTITION)
                    .map(place -> place.id().toString())
                    .distinct()
                    .toList();
            for (String id : retry(layout.view(partition, group), ids, dryRun)) {
                done++;
                left.remove(new Cursor(EntryId.parse(id), partition));
                left.remove(new Cursor(EntryId.parse(id), Cursor.ANY_PARTITION));
            }
        }
        String reason = "It is not waiting for a retry. It may be running or finished by now, or be behind an earlier"
                + " message of its key.";
        return new Result(done, left.isEmpty() ? Map.of() : Map.of(reason, (long) left.size()));
    }

    private static List<String> retry(GroupView view, List<String> ids, boolean dryRun) {
        List<String> retried = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += IDS_IN_A_CALL) {
            retried.addAll(view.retryNow(ids.subList(from, Math.min(from + IDS_IN_A_CALL, ids.size())), dryRun));
        }
        return retried;
    }
}
