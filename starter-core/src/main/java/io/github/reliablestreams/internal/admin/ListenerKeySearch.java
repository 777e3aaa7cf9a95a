package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.Findings.ListenerKey;
import io.github.reliablestreams.MessageQuery.By;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.store.CompletedKeys;
import io.github.reliablestreams.internal.store.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Looks a listener's idempotency key up. It is computed, and need not be in any field. Redis has it by group and type. */
record ListenerKeySearch(Layout layout, Needle needle, SearchState state, Consumer<String> miss) {

    /** Returns the keys that have succeeded, and adds the entries that have reserved one to the state's matches. */
    List<ListenerKey> read() {
        By by = needle.query().by();
        List<ListenerKey> handled = new ArrayList<>();
        CompletedKeys stored = new CompletedKeys(layout);
        try {
            if (by == By.IDEMPOTENCY_KEY || by == By.TEXT) {
                keysToTry().forEach(key -> {
                    IdempotencyKey wanted =
                            new IdempotencyKey(key.type(), needle.query().value());
                    if (stored.findHandled(key.group(), wanted, false)) {
                        handled.add(key);
                    }
                    stored.findHolder(key.group(), wanted)
                            .map(Cursor::ofHolder)
                            .filter(this::isNew)
                            .ifPresent(state.matches::add);
                });
            }
        } catch (RedisFailure failure) {
            miss.accept(Refusals.unreadable("The listeners' idempotency keys", failure));
        }
        return handled;
    }

    private List<ListenerKey> keysToTry() {
        Set<String> groups = new TreeSet<>();
        layout.describe().forEach(key -> groups.addAll(key.groups().keySet()));
        if (state.missedTypes && !groups.isEmpty()) {
            miss.accept("The listeners' idempotency keys were tried for only some message types, since the stream has"
                    + " more types, or longer ones, than a search can keep track of.");
        }
        List<ListenerKey> keys = new ArrayList<>();
        for (String group : groups) {
            keys.add(new ListenerKey(group, null));
            state.types.stream()
                    .filter(type -> !type.isEmpty())
                    .forEach(type -> keys.add(new ListenerKey(group, type)));
        }
        return keys;
    }

    /** An entry whose own fields match has been found already. */
    private boolean isNew(Cursor holder) {
        return holder.partition() < layout.partitions().size()
                && !state.matches.contains(holder)
                && layout.partitions()
                        .get(holder.partition())
                        .get(holder.id())
                        .filter(fields -> !needle.matches(holder.id().toString(), fields))
                        .isPresent();
    }
}
