package io.github.reliablestreams.internal.database.inbox;

import io.github.reliablestreams.internal.database.Dialect;
import io.github.reliablestreams.internal.database.Schema;
import io.github.reliablestreams.internal.database.Table;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.PreparedStatementSetter;

/** The statements on the inbox table. A row is a key's digest, the run that recorded it, and when it expires. */
record InboxTable(JdbcTemplate jdbc, Schema schema) {

    /** How long a statement waits for another transaction that has recorded the same key. */
    private static final int PATIENCE_SECONDS = 3;

    /** Records the digests that are absent or expired, for one run, and returns the others. */
    Set<ByteBuffer> record(List<byte[]> digests, long run, long ttlMillis) {
        if (insertAbsent(digests, run, ttlMillis) == digests.size()) {
            return Set.of();
        }
        // The second insert also takes a key that the purge has deleted since the first.
        deleteExpired(digests);
        insertAbsent(digests, run, ttlMillis);
        Set<ByteBuffer> repeats = new HashSet<>();
        digests.forEach(digest -> repeats.add(ByteBuffer.wrap(digest)));
        // A transaction always sees its own rows, which can't be said of others' at every isolation level.
        jdbc.query(
                "select digest from %s where run = ? and %s".formatted(name(), among(digests)),
                runAnd(run, digests),
                row -> {
                    repeats.remove(ByteBuffer.wrap(row.getBytes(1)));
                });
        return repeats;
    }

    boolean hasAny(List<byte[]> digests) {
        String query = "select run from %s where %s and not (%s)".formatted(name(), among(digests), isExpired());
        return !jdbc.queryForList(query, digests.toArray()).isEmpty();
    }

    void remove(List<byte[]> digests) {
        jdbc.update(schema.dialect().deleteByKeyFrom(name()) + " where " + among(digests), digests.toArray());
    }

    /** Deletes up to so many expired keys, and returns how many it found. */
    int purge(int most) {
        List<byte[]> expired = jdbc.query(
                "select digest from %s where %s order by expires_at".formatted(name(), isExpired())
                        + schema.dialect().limit(String.valueOf(most)),
                (row, number) -> row.getBytes(1));
        if (!expired.isEmpty()) {
            deleteExpired(expired);
        }
        return expired.size();
    }

    int clear() {
        return jdbc.update("delete from " + name());
    }

    private int insertAbsent(List<byte[]> digests, long run, long ttlMillis) {
        return jdbc.update(insertIfAbsent(digests, schema.dialect().now() + " + " + ttlMillis), insertion -> {
            // H2 gives up by itself, and would keep this timeout for the connection's later statements.
            if (schema.dialect() != Dialect.H2) {
                insertion.setQueryTimeout(PATIENCE_SECONDS);
            }
            for (int i = 0; i < digests.size(); i++) {
                insertion.setBytes(2 * i + 1, digests.get(i));
                insertion.setLong(2 * i + 2, run);
            }
        });
    }

    private void deleteExpired(List<byte[]> digests) {
        jdbc.update(
                "%s where %s and %s".formatted(schema.dialect().deleteByKeyFrom(name()), among(digests), isExpired()),
                digests.toArray());
    }

    private String insertIfAbsent(List<byte[]> digests, String expiry) {
        String into = " into " + name() + " (digest, run, expires_at) values ";
        String row = "(?, ?, " + expiry + ")";
        return switch (schema.dialect()) {
            case POSTGRESQL -> "insert" + into + Dialect.each(digests, row) + " on conflict do nothing";
            case MYSQL -> "insert ignore" + into + Dialect.each(digests, row);
            case H2 ->
                "merge into %s t using (values %s) given (digest, run) on t.digest = given.digest"
                                .formatted(name(), Dialect.each(digests, "(cast(? as binary(32)), cast(? as bigint))"))
                        + " when not matched then insert (digest, run, expires_at) values (given.digest, given.run, "
                        + expiry + ")";
        };
    }

    private String name() {
        return schema.nameOf(Table.INBOX);
    }

    private String isExpired() {
        return "expires_at < " + schema.dialect().now();
    }

    private static String among(List<byte[]> digests) {
        return "digest in (" + Dialect.each(digests, "?") + ")";
    }

    private static PreparedStatementSetter runAnd(long run, List<byte[]> digests) {
        return statement -> {
            statement.setLong(1, run);
            for (int i = 0; i < digests.size(); i++) {
                statement.setBytes(i + 2, digests.get(i));
            }
        };
    }
}
