package io.github.reliablestreams.internal.admin;

import io.github.reliablestreams.DeadLetter;
import io.github.reliablestreams.DeadLetterFilter;
import io.github.reliablestreams.Findings;
import io.github.reliablestreams.FoundMessage;
import io.github.reliablestreams.MessageQuery;
import io.github.reliablestreams.StoredEntry;
import io.github.reliablestreams.StreamAdmin;
import io.github.reliablestreams.StreamStats;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.config.ConfigurationException;
import io.github.reliablestreams.internal.config.Settings;
import io.github.reliablestreams.internal.config.StreamSettings;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.IdempotencyKey;
import io.github.reliablestreams.internal.observe.Text;
import io.github.reliablestreams.internal.store.CompletedKeys;
import io.github.reliablestreams.internal.store.KeyView;
import io.github.reliablestreams.internal.store.Keys;
import io.github.reliablestreams.internal.store.Layout;
import io.github.reliablestreams.internal.store.Redis;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Checks arguments, looks up the stream's keys, and hands each operation to the class that does it. */
public record DefaultStreamAdmin(
        Redis redis,
        Settings settings,
        KnownStreams known,
        Statistics statistics,
        OutboxView outboxView,
        InboxView inbox)
        implements StreamAdmin {

    private static final Log log = LogFactory.getLog(DefaultStreamAdmin.class);

    @Override
    public List<String> streams() {
        return List.copyOf(known.groupsByStream().keySet());
    }

    @Override
    public boolean exists(String stream) {
        return !Keys.isIdempotencyKey(stream)
                && on(stream, "Looking for", layout -> {
                    try {
                        return layout.partitions().stream().anyMatch(KeyView::exists)
                                || layout.deadLetters().length() > 0;
                    } catch (RedisFailure failure) {
                        if (failure.isWrongType()) {
                            return false;
                        }
                        throw failure;
                    }
                });
    }

    @Override
    public StreamStats stats(String stream) {
        return on(stream, "Describing", layout -> statistics.of(layout, layout.describe(), true));
    }

    @Override
    public List<Unfinished> unfinished(String stream, String group, int limit) {
        checkLimit(limit);
        checkGroup(group);
        return on(stream, "Describing", layout -> new GroupControl(layout, group).unfinished(limit));
    }

    @Override
    public Findings find(String stream, MessageQuery query, @Nullable String from) {
        checkStream(stream);
        SearchState state = from == null ? new SearchState() : SearchState.read(from);
        return new Search(redis, outboxView, stream, settingsOf(stream), Needle.of(query), state).step();
    }

    @Override
    public Page<FoundMessage> retries(String stream, String group, @Nullable String from, int size) {
        checkLimit(size);
        checkGroup(group);
        return on(stream, "Reading", layout -> new Retries(layout, group).page(from, size, settingsOf(stream)));
    }

    @Override
    public Page<FoundMessage> delayed(String stream, @Nullable String from, int size) {
        checkLimit(size);
        return on(stream, "Reading", layout -> Entries.delayed(layout, settingsOf(stream), from, size));
    }

    @Override
    public boolean cancelDelayed(String stream, String ticket, int partition) {
        return on(
                stream, "Cancelling a delayed message of", layout -> Entries.cancelDelayed(layout, ticket, partition));
    }

    @Override
    public Optional<List<OutboxBacklog>> outbox() {
        return outboxView.backlogs();
    }

    @Override
    public Page<StoredEntry> entries(String stream, Browse browse) {
        return on(stream, "Reading", layout -> Entries.page(layout, settingsOf(stream), browse));
    }

    @Override
    public Page<DeadLetter> deadLetters(String stream, DeadLetterFilter filter, Browse browse) {
        return search(stream, filter, search -> search.page(browse));
    }

    @Override
    public Errors errors(String stream, DeadLetterFilter filter) {
        return search(stream, filter, LetterSearch::errors);
    }

    @Override
    public Result replay(String stream, DeadLetterFilter filter, boolean dryRun) {
        return pass(
                stream,
                "Replaying",
                filter,
                dryRun,
                (layout, pass) -> new Replay(
                                layout, settingsOf(stream), statistics.backlogs(), pass, dryRun, redis.scheduler())
                        .run());
    }

    @Override
    public Result delete(String stream, DeadLetterFilter filter, boolean dryRun) {
        return pass(
                stream,
                "Deleting",
                filter,
                dryRun,
                (layout, pass) -> pass.over(layout, batch -> {
                    List<EntryId> ids = batch.stream().map(Letter::id).toList();
                    pass.count(dryRun ? ids.size() : layout.replays().delete(ids));
                }));
    }

    @Override
    public Result retryNow(String stream, String group, boolean dryRun) {
        return retry(stream, group, retries -> retries.retryAll(dryRun));
    }

    @Override
    public Result retryNow(String stream, String group, Collection<String> ids, boolean dryRun) {
        return retry(stream, group, retries -> retries.retry(ids, dryRun));
    }

    @Override
    public boolean hasHandled(String stream, String group, @Nullable String type, String key) {
        return findHandled(stream, group, keyOf(type, key), false);
    }

    @Override
    public boolean forgetHandled(String stream, String group, @Nullable String type, String key) {
        return findHandled(stream, group, keyOf(type, key), true);
    }

    @Override
    public Optional<String> sentId(String stream, @Nullable String type, String key) {
        IdempotencyKey wanted = keyOf(type, key);
        return onKeys(stream, false, keys -> keys.findSent(wanted, false));
    }

    @Override
    public boolean forgetSent(String stream, @Nullable String type, String key) {
        IdempotencyKey wanted = keyOf(type, key);
        return onKeys(stream, true, keys -> keys.findSent(wanted, true)).isPresent();
    }

    @Override
    public void pause(String stream, String group) {
        change(stream, "Pausing", group, GroupControl::pause);
    }

    @Override
    public void resume(String stream, String group) {
        change(stream, "Resuming", group, GroupControl::resume);
    }

    @Override
    public void seek(String stream, String group, String id) {
        EntryId target = targetOf(id);
        change(stream, "Moving", group, control -> control.seek(target));
    }

    @Override
    public SeekPreview previewSeek(String stream, String group, String id) {
        EntryId target = targetOf(id);
        checkGroup(group);
        return on(stream, "Counting in", layout -> new GroupControl(layout, group).previewSeek(target));
    }

    @Override
    public void removeGroup(String stream, String group) {
        change(stream, "Removing", group, GroupControl::remove);
    }

    private boolean findHandled(String stream, String group, IdempotencyKey key, boolean forget) {
        checkGroup(group);
        return onKeys(stream, forget, keys -> {
            boolean inInbox =
                    inbox.find(keys.layout().keys().handled(group, key).sha256(), forget);
            return keys.findHandled(group, key, forget) || inInbox;
        });
    }

    private <T> T onKeys(String stream, boolean forget, Function<CompletedKeys, T> work) {
        String verb = (forget ? "Forgetting" : "Looking for") + " an idempotency key of";
        return on(stream, verb, layout -> work.apply(new CompletedKeys(layout)));
    }

    private Result retry(String stream, String group, Function<Retries, Result> work) {
        checkGroup(group);
        return on(
                stream,
                "Retrying for group " + Text.quote(group) + " on",
                layout -> work.apply(new Retries(layout, group)));
    }

    private <T> T search(String stream, DeadLetterFilter filter, Function<LetterSearch, T> work) {
        return on(
                stream,
                "Reading the dead letters of",
                layout -> work.apply(new LetterSearch(layout, settingsOf(stream), filter)));
    }

    private Result pass(
            String stream,
            String verb,
            DeadLetterFilter filter,
            boolean dryRun,
            BiFunction<Layout, LetterPass, Result> work) {
        Assert.notNull(filter, "The filter must not be null; DeadLetterFilter.all() selects every dead letter");
        checkStream(stream);
        String operation = verb + " the dead letters of " + Text.quote(stream);
        LetterPass pass = new LetterPass(filter, dryRun);
        try {
            Layout layout = Layout.read(redis, stream);
            Result result = work.apply(layout, pass);
            if (result.done() == 0 && result.refused().isEmpty()) {
                checkNames(layout, filter);
            }
            if (!dryRun) {
                log.info(operation + " ended with " + result.done() + " done");
                result.refused().forEach((reason, count) -> log.warn(operation + " left " + count + " out. " + reason));
            }
            return result;
        } catch (RedisFailure failure) {
            throw Refusals.failed(operation + ", with " + (dryRun ? 0 : pass.done()) + " done,", failure);
        }
    }

    private void change(String stream, String verb, String group, Consumer<GroupControl> work) {
        checkGroup(group);
        on(stream, verb + " group " + Text.quote(group) + " on", layout -> {
            work.accept(new GroupControl(layout, group));
            return layout;
        });
    }

    private <T> T on(String stream, String verb, Function<Layout, T> work) {
        checkStream(stream);
        try {
            return work.apply(Layout.read(redis, stream));
        } catch (RedisFailure failure) {
            throw Refusals.failed(verb + " " + Text.quote(stream), failure);
        }
    }

    private StreamSettings settingsOf(String stream) {
        try {
            return settings.stream(stream);
        } catch (ConfigurationException unusable) {
            throw Refusals.refused(String.valueOf(unusable.getMessage()));
        }
    }

    /** A misspelt name must be an error, and not look like an operation with nothing to do. */
    private void checkNames(Layout layout, DeadLetterFilter filter) {
        if (layout.deadLetters().length() == 0
                && layout.describe().stream()
                        .allMatch(key -> key.length() == 0 && key.groups().isEmpty())) {
            throw Refusals.notFound("The stream " + Text.quote(layout.stream())
                    + " doesn't exist. This application has " + Refusals.list(streams(), "no streams") + ".");
        }
        if (filter.group() != null) {
            new GroupControl(layout, filter.group()).existing();
        }
    }

    /** Returns null for the end of the stream. */
    private static @Nullable EntryId targetOf(String id) {
        Assert.notNull(id, "A seek needs an entry id, 0 for the start or $ for the end");
        return id.strip().equals("$") ? null : EntryId.parse(id);
    }

    private static IdempotencyKey keyOf(@Nullable String type, String key) {
        Assert.hasLength(key, "An idempotency key must not be empty");
        return new IdempotencyKey(type, key);
    }

    private static void checkLimit(int limit) {
        Assert.isTrue(limit >= 1 && limit <= 1000, () -> "The limit must be from 1 to 1000, but was " + limit);
    }

    private static void checkStream(String stream) {
        Assert.hasText(stream, "A stream's name must not be blank");
        // Redis's answer would tell whether the key exists, which the endpoint may have to hide.
        Assert.isTrue(
                !Keys.isIdempotencyKey(stream),
                () -> Text.quote(stream) + " is the Redis key of an idempotency key. Name a stream instead.");
    }

    private static void checkGroup(String group) {
        Assert.hasLength(group, "A group's name must not be empty");
    }
}
