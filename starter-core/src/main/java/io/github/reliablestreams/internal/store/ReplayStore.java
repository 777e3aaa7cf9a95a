package io.github.reliablestreams.internal.store;

import io.github.reliablestreams.internal.client.Connection;
import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.client.Reply;
import io.github.reliablestreams.internal.client.Request;
import io.github.reliablestreams.internal.entry.EntryId;
import io.github.reliablestreams.internal.entry.Fields;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Moves dead letters back. They are in another Cluster slot and may have any size, so no script does that. */
public final class ReplayStore {

    /** How long a replay that has died keeps others waiting. */
    public static final Duration LOCK_TIME = Duration.ofSeconds(10);

    private final Redis redis;
    private final Keys keys;
    private final String token = UUID.randomUUID().toString();

    ReplayStore(Redis redis, Keys keys) {
        this.redis = redis;
        this.keys = keys;
    }

    /** Takes or renews the sole right to replay the stream's dead letters, unless another replay has it. */
    public boolean lock() {
        return lockFor(LOCK_TIME.toMillis());
    }

    public void unlock() {
        lockFor(0);
    }

    /** Appends messages, and waits until those that Redis took are as durable as a send. */
    public Appended append(KeyView partition, List<Replayed> messages) {
        byte[] key = partition.keys().stream();
        return redis.durably(key, writer -> {
            List<Connection.Call<Reply>> calls = messages.stream()
                    .map(message -> writer.send(message.appendTo(key), Reply.output()))
                    .toList();
            List<EntryId> letters = new ArrayList<>();
            RedisFailure firstFailure = null;
            for (int i = 0; i < calls.size(); i++) {
                try {
                    calls.get(i).await();
                    letters.add(messages.get(i).letter());
                } catch (RedisFailure failure) {
                    firstFailure = Objects.requireNonNullElse(firstFailure, failure);
                }
            }
            if (firstFailure != null && letters.isEmpty()) {
                throw firstFailure;
            }
            return new Appended(letters, firstFailure);
        });
    }

    /** Deletes dead letters, and returns how many there were. */
    public long delete(List<EntryId> letters) {
        byte[] key = keys.deadLetters().stream();
        Request request = new Request("XDEL").add(key);
        letters.forEach(id -> request.add(id.toString()));
        return letters.isEmpty() ? 0 : redis.shared(key).call(request).number();
    }

    private boolean lockFor(long millis) {
        return Script.LOCK
                        .run(
                                redis.shared(keys.stream()),
                                List.of(keys.replayLock()),
                                request -> request.add(token).add(millis))
                        .number()
                == 1;
    }

    /** A dead letter's message, and the group that it is for. */
    public record Replayed(EntryId letter, Fields original, String group) {

        private Request appendTo(byte[] key) {
            Request request = new Request("XADD").add(key).add("*");
            request.add(original);
            return request.add(Fields.REPLAYED_TO).add(group);
        }
    }

    /** The dead letters whose messages are stored, and why the others are not. */
    public record Appended(List<EntryId> letters, @Nullable RedisFailure failure) {}
}
