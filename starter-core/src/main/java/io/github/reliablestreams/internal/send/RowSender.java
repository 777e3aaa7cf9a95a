package io.github.reliablestreams.internal.send;

import io.github.reliablestreams.internal.client.RedisFailure;
import io.github.reliablestreams.internal.entry.NewEntry;
import io.github.reliablestreams.internal.entry.OutboxRow;
import io.github.reliablestreams.internal.store.RelayStore;
import io.github.reliablestreams.internal.store.StreamStore;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Appends outbox rows to one partition of a stream, and makes room for them as a send would. */
record RowSender(
        String key, RelayStore store, Trimmer trimmer, FullServer fullServer, DelayTimer delays, Backlog backlog) {

    boolean beginTurn(String relay, String token, Duration lease) {
        return store.beginTurn(relay, token, lease);
    }

    /** Returns null if the turn has ended. */
    StreamStore.@Nullable Receipt append(String token, List<OutboxRow> rows) {
        trimmer.noteWrite();
        StreamStore.Receipt receipt = makingRoom(() -> store.append(token, rows));
        if (receipt != null && receipt.hasDelayed()) {
            delays.lookSoon();
        }
        return receipt;
    }

    /** Trims the partition after an append. Throws if it refused rows, and has no room for them even then. */
    void trimAfter(List<OutboxRow> stored, List<NewEntry> refused) {
        long bytes = 0;
        for (OutboxRow row : stored) {
            bytes += row.entry().fields().size();
        }
        trimmer.noteWrite();
        trimmer.appended(stored.size(), bytes);
        if (!refused.isEmpty()) {
            backlog.relieve(refused).ifPresent(stillFull -> {
                throw RedisFailure.refused(stillFull);
            });
        }
    }

    private <T extends @Nullable Object> T makingRoom(Supplier<T> write) {
        while (true) {
            try {
                return write.get();
            } catch (RedisFailure failure) {
                if (failure.kind() != RedisFailure.Kind.OUT_OF_MEMORY) {
                    throw failure;
                }
                if (!fullServer.makeRoomFor(key)) {
                    throw new RedisFailure(failure.kind(), fullServer.explain(key), failure);
                }
            }
        }
    }
}
