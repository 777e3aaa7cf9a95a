package io.github.reliablestreams.internal.database.inbox;

import io.github.reliablestreams.internal.database.Database;
import io.github.reliablestreams.internal.database.Databases;
import io.github.reliablestreams.internal.database.Schema;
import io.github.reliablestreams.internal.database.Table;
import io.github.reliablestreams.internal.method.Inbox;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.dao.ConcurrencyFailureException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Records idempotency keys in the transactions of one data source. */
final class InboxKeys implements Inbox.Table {

    private static final int KEYS_IN_A_STATEMENT = 500;

    /** A statement cancelled by its timeout, or by one for locks: in PostgreSQL, MariaDB and H2. */
    private static final Set<String> GAVE_UP_WAITING = Set.of("57014", "55P03", "70100", "HYT00", "90131");

    private final DataSource dataSource;
    private final Databases databases;
    private final Consumer<Database> onUse;
    private final Inbox.Warning warning;
    private final AtomicBoolean warned = new AtomicBoolean();
    private final JdbcTemplate jdbc;

    InboxKeys(DataSource dataSource, Databases databases, Consumer<Database> onUse, Inbox.Warning warning) {
        this.warning = warning;
        this.dataSource = dataSource;
        this.databases = databases;
        this.onUse = onUse;
        this.jdbc = new JdbcTemplate(dataSource);
    }

    @Override
    public BitSet record(List<byte[]> digests, Duration timeToLive) {
        long run = ThreadLocalRandom.current().nextLong();
        Set<ByteBuffer> found = new HashSet<>();
        try {
            inSteps(digests, (table, some) -> found.addAll(table.record(some, run, timeToLive.toMillis())));
        } catch (DataAccessException failure) {
            throw isHeldByAnother(failure)
                    ? new ConcurrencyFailureException(
                            failure.getMostSpecificCause().getMessage(), failure)
                    : failure;
        }
        BitSet repeats = new BitSet();
        for (int i = 0; i < digests.size() && !found.isEmpty(); i++) {
            repeats.set(i, found.contains(ByteBuffer.wrap(digests.get(i))));
        }
        return repeats;
    }

    @Override
    public void remove(List<byte[]> digests) {
        inSteps(digests, InboxTable::remove);
    }

    private void inSteps(List<byte[]> digests, BiConsumer<InboxTable, List<byte[]>> step) {
        Database database = databases.behind(dataSource);
        Schema schema = database.require(Table.INBOX, dataSource);
        // Outside the transaction a key would commit by itself, and hide the retry of a failure.
        if (!schema.isSupported()
                || !TransactionSynchronizationManager.hasResource(dataSource)
                || Databases.isElsewhere(dataSource, schema)) {
            if (!warned.getAndSet(true)) {
                warning.give(
                        "its transaction is not in a supported database that its DataSource leads to",
                        Databases.ROUTE_TO_TENANTS + ".");
            }
            return;
        }
        onUse.accept(database);
        // Two batches that lock their keys in the same order can't deadlock.
        List<byte[]> sorted = new ArrayList<>(digests);
        sorted.sort(Arrays::compareUnsigned);
        database.using(Table.INBOX, () -> {
            for (int from = 0; from < sorted.size(); from += KEYS_IN_A_STATEMENT) {
                step.accept(
                        new InboxTable(jdbc, schema),
                        sorted.subList(from, Math.min(from + KEYS_IN_A_STATEMENT, sorted.size())));
            }
            return true;
        });
    }

    /** H2 reports a duplicate key when the other transaction commits during the wait. */
    private static boolean isHeldByAnother(DataAccessException failure) {
        return failure instanceof ConcurrencyFailureException
                || failure instanceof QueryTimeoutException
                || failure instanceof DuplicateKeyException
                || (failure.getCause() instanceof SQLException cause
                        && GAVE_UP_WAITING.contains(String.valueOf(cause.getSQLState())));
    }
}
