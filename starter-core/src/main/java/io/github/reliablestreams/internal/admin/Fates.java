package io.github.reliablestreams.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.FoundMessage.Fate;
import io.github.reliablestreams.FoundMessage.Place;
import io.github.reliablestreams.FoundMessage.State;
import io.github.reliablestreams.StreamAdmin.Unfinished;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.KeyScan;
import io.github.reliablestreams.internal.store.KeyView;
import io.github.reliablestreams.internal.store.Layout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Tells what each group has done with a search's matches. Dead letters have no index, so it first reads them all.
 *
 * @param miss takes a sentence on what could not be read
 */
record Fates(Layout layout, StreamSettings settings, SearchState state, Consumer<String> miss) {

    /** Their ids travel with the search's state. */
    private static final int MOST_LETTERS = 200;

    /** Returns nothing while there are more dead letters to read, and then all the matches. */
    List<FoundMessage> readAPiece() {
        state.matches.removeIf(match -> match.partition() >= layout.partitions().size());
        List<FoundMessage> found = null;
        try {
            if (readLetters()) {
                return List.of();
            }
            found = inTheStream();
            // A letter is written before its entry is acknowledged, so that of an entry seen as finished is there now.
            boolean more = true;
            while (more) {
                more = readLetters();
            }
            found = withLetters(found, state.theirLetters.size() < MOST_LETTERS);
        } catch (RedisFailure failure) {
            miss.accept(Refusals.unreadable("The dead letters", failure));
            state.theirLetters.clear();
            found = withLetters(found == null ? inTheStream() : found, false);
        }
        state.matches.clear();
        state.theirLetters.clear();
        state.lettersReadUpTo = EntryId.ZERO;
        return found;
    }

    /** Tells whether there are more. If not, the next call reads the last piece again, with any letters after it. */
    private boolean readLetters() {
        if (state.theirLetters.size() >= MOST_LETTERS) {
            return false;
        }
        List<String> ids =
                state.matches.stream().map(match -> match.id().toString()).toList();
        KeyScan.Matches read = new KeyScan(layout.deadLetters(), state.lettersReadUpTo.next(), EntryId.LAST, false)
                .search(KeyScan.IDS, ids, MOST_LETTERS - state.theirLetters.size(), true, "");
        read.found().stream()
                .filter(letter -> state.matches.stream()
                        .anyMatch(match -> match.id().toString().equals(letter.originalId())
                                && keyOf(match).name().equals(letter.originalKey())))
                .forEach(letter -> state.theirLetters.add(letter.id()));
        EntryId stoppedAt = read.step().stoppedAt();
        state.lettersReadUpTo = stoppedAt == null ? state.lettersReadUpTo : stoppedAt;
        return stoppedAt != null;
    }

    private KeyView keyOf(Cursor match) {
        return layout.partitions().get(match.partition());
    }

    private List<FoundMessage> inTheStream() {
        List<FoundMessage> found = new ArrayList<>();
        state.matches.stream()
                .collect(Collectors.groupingBy(Cursor::partition, TreeMap::new, Collectors.toList()))
                .forEach((partition, matches) -> {
                    try {
                        found.addAll(inPartition(partition, matches));
                    } catch (RedisFailure failure) {
                        String name = layout.partitions().get(partition).name();
                        miss.accept(Refusals.unreadable("Entries that match in " + Text.quote(name), failure));
                    }
                });
        return found;
    }

    private List<FoundMessage> inPartition(int partition, List<Cursor> matches) {
        KeyView key = layout.partitions().get(partition);
        // The positions are read first, so an entry that a group fetches meanwhile isn't taken for finished.
        Map<String, EntryId> positions = new TreeMap<>();
        key.describe(Set.of()).groups().forEach((name, group) -> positions.put(name, group.position()));
        List<EntryId> ids = matches.stream().map(Cursor::id).toList();
        Map<String, Map<String, Unfinished>> pending = positions.keySet().stream()
                .collect(Collectors.toMap(
                        group -> group, group -> layout.view(partition, group).lookUp(ids)));

        List<FoundMessage> found = new ArrayList<>();
        for (Cursor match : matches) {
            key.get(match.id()).ifPresent(fields -> {
                List<Fate> fates = new ArrayList<>();
                positions.forEach((group, position) -> {
                    Unfinished held =
                            pending.getOrDefault(group, Map.of()).get(match.id().toString());
                    fates.add(
                            held != null && isFor(group, fields)
                                    ? Found.fate(group, held)
                                    : Found.fate(
                                            group,
                                            unheld(group, fields, match.id().isAfter(position))));
                });
                found.add(new FoundMessage(Place.STREAM, Entries.describe(match, fields, settings), null, fates, null));
            });
        }
        return found;
    }

    private static State unheld(String group, Fields fields, boolean unread) {
        if (!isFor(group, fields)) {
            return State.NOT_ADDRESSED;
        }
        return unread ? State.UNREAD : State.FINISHED;
    }

    private static boolean isFor(String group, Fields fields) {
        int last = fields.count() - 1;
        return last == 0
                || !Arrays.equals(fields.name(last), Fields.REPLAYED_TO)
                || Arrays.equals(fields.value(last), group.getBytes(UTF_8));
    }

    /** Without all the letters, no message can be called finished. */
    private List<FoundMessage> withLetters(List<FoundMessage> found, boolean hasAll) {
        Map<List<Object>, DeadLetter> newest = new HashMap<>();
        for (EntryId id : state.theirLetters) {
            layout.deadLetters()
                    .get(id)
                    .map(fields -> Letter.of(new KeyView.Stored(id, fields)).describe(layout.stream(), settings))
                    .ifPresent(letter -> newest.put(
                            List.of(letter.message().id(), letter.message().partition(), letter.group()), letter));
        }
        List<FoundMessage> all = new ArrayList<>();
        for (FoundMessage one : found) {
            List<Fate> fates = new ArrayList<>();
            for (Fate fate : one.groups()) {
                DeadLetter letter =
                        newest.remove(List.of(one.message().id(), one.message().partition(), fate.group()));
                if (fate.state() != State.FINISHED) {
                    fates.add(fate);
                } else if (letter != null) {
                    fates.add(Found.fate(letter));
                } else {
                    fates.add(hasAll ? fate : Found.fate(fate.group(), State.UNKNOWN));
                }
            }
            // The letters that are left are those of groups that have been removed.
            newest.values().stream()
                    .filter(letter -> letter.message().id().equals(one.message().id())
                            && letter.message().partition() == one.message().partition())
                    .forEach(letter -> fates.add(Found.fate(letter)));
            fates.sort(Comparator.comparing(Fate::group));
            all.add(new FoundMessage(one.place(), one.message(), null, List.copyOf(fates), null));
        }
        return all;
    }
}
